// What happens when the library is loaded into a program, and when that program ends.
#pragma once

#include <filesystem>

namespace foamscope::preload {

/// Points each wrapper at the next definition of its function. Another library's constructor may
/// start MPI before ours has run, so MPI_Init calls this too; only the first call counts.
void link_wrappers();

/// The folder that holds this library's `lib`.
std::filesystem::path installation_folder();

}  // namespace foamscope::preload
