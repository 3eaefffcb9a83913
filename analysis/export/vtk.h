// A run as files that any ParaView opens, without the plugin.
#pragma once

#include <filesystem>

#include "analysis/export/new_files.h"
#include "analysis/view/run.h"

namespace foamscope::analysis {

/// For the Run that is exported: each of its steps becomes a file.
inline constexpr view::Limits vtk_limits{.steps = 1024, .rank_steps = 1U << 18U};

void reserve_vtk(const std::filesystem::path& directory, NewFiles& files);

/// Fills the reserved files with the run's selected ranks.
void write_vtk(const view::Run& run, const std::filesystem::path& directory,
               const Progress& progress);

}  // namespace foamscope::analysis
