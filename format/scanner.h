// Finds the intact blocks of a file that may be growing, cut short or damaged.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <stdexcept>
#include <string>

#include "format/block.h"

namespace foamscope::format {

/// A block of a format version that this build does not know.
struct NewerFormat : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What had to be skipped in one file.
struct Damage {
    std::uint64_t bytes = 0;
    std::uint64_t places = 0;
    std::uint64_t first_offset = 0;
    std::string first_cause;
};

struct ScanResult {
    std::uint64_t blocks = 0;
    Damage damage;
};

/// An events block that was passed over: its header is checked, but not its stored bytes.
struct Skimmed {
    std::uint64_t offset = 0;
    Origin origin;
    std::string label;
};

/// From a block's header to the end that it claims.
struct Extent {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
};

/// Hands each intact block to `visit`, in file order, holding one block in memory at a time.
/// `visit` may throw Malformed to have its block counted as damage. `stream` must be seekable; what
/// is appended to it meanwhile is ignored. Throws NewerFormat. With `skim`, events blocks go there
/// instead, unread: they can be most of a file, and few of them are wanted. `reached` is told
/// where each block lies, before it is read.
ScanResult scan_blocks(std::istream& stream, const std::function<void(Block&&)>& visit,
                       const std::function<void(const Skimmed&)>& skim = {},
                       const std::function<void(Extent)>& reached = {});

/// The same for a file that grows, from `offset`, which it moves on. What follows the last intact
/// block is not damage yet: it may be half written, so the next scan looks at it again.
ScanResult scan_new_blocks(std::istream& stream, std::uint64_t& offset,
                           const std::function<void(Block&&)>& visit,
                           const std::function<void(const Skimmed&)>& skim = {});

/// The block at the offset of a Skimmed. Throws Malformed and NewerFormat.
Block read_block_at(std::istream& stream, std::uint64_t offset);

/// The first header within the size of the largest block from the start: a quick test for a
/// capture file.
std::optional<BlockHeader> first_header(std::istream& stream);

}  // namespace foamscope::format
