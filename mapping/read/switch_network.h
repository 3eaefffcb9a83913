// Switches that may share hosts and other switches, and the levels of nested groups that they make.
#pragma once

#include "mapping/hosts.h"
#include "mapping/read/lines.h"

namespace foamscope::mapping {

struct Switch {
    std::string name;
    Place place;
    std::vector<std::string> hosts = {};
    std::vector<std::string> children = {};
};

/// A switch's level is one above its highest child's. The groups of a level are the hosts that
/// can reach each other through switches of up to that level. `kind` names the levels. Throws
/// ReadError for a name that comes twice, an unknown child, a cycle, and too many levels or hosts.
Switches nest_switches(const std::vector<Switch>& all, const std::string& kind,
                       const std::string& origin);

}  // namespace foamscope::mapping
