// Reads traffic and machines from files as people save them. Each function throws
// std::runtime_error with the file, the line if there is one, and the cause.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "mapping/hosts.h"

namespace foamscope::mapping {

enum class GraphFormat : std::uint8_t { metis, scotch, matrix_market };

/// Without a format, the content decides.
Graph read_graph(const std::filesystem::path& file, std::optional<GraphFormat> format = {});

/// Whether the folder has subdomains, collated or not.
bool is_decomposed_case(const std::filesystem::path& folder);

/// Weights are the faces of processor patches, and loads are cells, both over all regions.
Graph read_decomposed_case(const std::filesystem::path& folder);

/// What to do with the CPUs that a topology shows but its cgroup did not allow. hwloc and the
/// launchers drop them, and number the cores that are left. To keep them is to ask for the whole
/// host, as HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED does: needed if each rank had its own cgroup.
enum class Disallowed : std::uint8_t { drop, keep };

/// The cores of one host, in hwloc's logical order: at least one. Without Core objects, each PU
/// counts as one. `origin` names the text in messages.
std::vector<Core> parse_hwloc_xml(std::string_view xml, const std::string& origin,
                                  Disallowed disallowed = Disallowed::drop);
std::vector<Core> read_hwloc_xml(const std::filesystem::path& file);

struct HostEntry {
    std::string name;
    std::optional<std::uint32_t> slots;  ///< Empty if the name stands once, with no count.

    bool operator==(const HostEntry&) const = default;
};

/// Open MPI's, Hydra's, and the lists of PBS and Slurm. Each host comes once, in the file's order.
std::vector<HostEntry> read_hostfile(const std::filesystem::path& file);

/// Slurm's "n[01-03,7],gpu1". `origin` names the text in messages.
std::vector<std::string> expand_node_list(std::string_view list, const std::string& origin);

/// Slurm's topology.conf or a site file, whichever it is.
Switches read_switches(const std::filesystem::path& file);

}  // namespace foamscope::mapping
