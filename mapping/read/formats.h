// The parser of each format, for a text as text_of gives it. `origin` names the text in messages.
// All throw ReadError.
#pragma once

#include "mapping/read/read.h"

namespace foamscope::mapping {

Graph parse_metis(std::string_view text, const std::string& origin);
Graph parse_scotch(std::string_view text, const std::string& origin);
Graph parse_matrix_market(std::string_view text, const std::string& origin);
/// Any of the three, from a file's bytes, which may be gzipped.
Graph parse_graph(std::string bytes, const std::string& origin,
                  std::optional<GraphFormat> format = {});

std::vector<HostEntry> parse_hostfile(std::string_view text, const std::string& origin);

/// Include's files are looked for from `folder`. Without one, Include is an error.
Switches parse_topology_conf(std::string_view text, const std::string& origin,
                             const std::optional<std::filesystem::path>& folder = {});
Switches parse_site_file(std::string_view text, const std::string& origin);

/// "switch", "switch 2", "switch 3" and so on.
std::vector<std::string> level_names(const std::string& kind, std::size_t count);

}  // namespace foamscope::mapping
