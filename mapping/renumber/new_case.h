// Writes a case that decomposePar cuts into the same subdomains, under other numbers.
#pragma once

#include "mapping/machine.h"
#include "mapping/renumber/case.h"

namespace foamscope::mapping {

/// The file beside each region's polyMesh that gives the subdomain of each cell.
inline constexpr const char* subdomain_list_name = "renumberedSubdomains";

/// For each subdomain its new number: that of a rank which `present` has on the slot where
/// `proposed` wants it. Each slot must have as many ranks in both.
std::vector<std::uint32_t> new_numbers(const Placement& present, const Placement& proposed);

/// Throws std::runtime_error unless `folder` is new or empty, and can be made.
void check_new_case(const std::filesystem::path& folder);

/// Copies what a run needs, but no subdomains or results, and adds a decomposition of method
/// `manual`. The folder appears whole or not at all. Throws std::runtime_error.
void write_new_case(const DecomposedCase& old, const std::vector<std::uint32_t>& numbers,
                    const std::filesystem::path& folder);

}  // namespace foamscope::mapping
