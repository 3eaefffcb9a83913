// Reads and decompresses a file on a second thread, while the first sums it.
#pragma once

#include "format/scanner.h"

namespace foamscope::analysis {

/// As format::scan_blocks: the three functions are called in file order, on the caller's thread.
/// A few MiB of blocks are in memory at a time.
format::ScanResult scan_ahead(std::istream& in,
                              const std::function<void(const format::Block&)>& visit,
                              const std::function<void(const format::Skimmed&)>& skim,
                              const std::function<void(format::Extent)>& reached);

}  // namespace foamscope::analysis
