// Heat conduction in one cell for each rank, written so that any OpenFOAM's laplacianFoam runs it
// with no other program before it.
#pragma once

#include <filesystem>
#include <string>

namespace foamscope::doctor {

inline constexpr const char* tiny_solver = "laplacianFoam";
inline constexpr unsigned tiny_steps = 3;

/// `functions` go into controlDict's. If `is_parallel`, it is decomposed for two ranks.
void write_tiny_case(const std::filesystem::path& folder, const std::string& functions,
                     bool is_parallel);

}  // namespace foamscope::doctor
