// The report's figures as tables, in RFC 4180's CSV.
#pragma once

#include <filesystem>

#include "analysis/diagnosis.h"
#include "analysis/export/new_files.h"

namespace foamscope::analysis {

void reserve_csv(const std::filesystem::path& directory, NewFiles& files);

/// Fills the reserved files. For the table of ranks by steps, it reads the capture again.
void write_csv(const Diagnosis& diagnosis, const std::filesystem::path& directory,
               const Progress& progress);

}  // namespace foamscope::analysis
