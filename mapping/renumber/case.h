// Which subdomain has each cell of a decomposed case.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mapping/read/foam/parts.h"

namespace foamscope::mapping {

struct RegionCells {
    std::string region;                     ///< Empty for the default one.
    Instance mesh;                          ///< Where the undecomposed case has its faces.
    std::vector<std::uint32_t> subdomains;  ///< For each cell of that mesh.
};

struct DecomposedCase {
    std::filesystem::path path;
    std::uint32_t subdomains = 0;
    bool is_collated = false;
    Instance start;   ///< The undecomposed time that decomposePar would take.
    Instance latest;  ///< The last time that the subdomains have.
    std::vector<RegionCells> regions;
};

bool has_decomposition(const std::filesystem::path& case_path, std::uint32_t subdomains);

/// From each subdomain's cellProcAddressing. Throws std::runtime_error, with what to run, if that
/// is missing or does not fit the undecomposed mesh.
DecomposedCase read_cell_subdomains(const std::filesystem::path& case_path,
                                    std::uint32_t subdomains);

}  // namespace foamscope::mapping
