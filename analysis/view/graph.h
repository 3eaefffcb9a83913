// Where each rank is drawn, and what joins it to the others.
#pragma once

#include "analysis/diagnosis.h"
#include "analysis/view/run.h"

namespace foamscope::analysis::view {

struct Hosts {
    Texts names;       ///< In order of their lowest rank. A rank without one is on "unknown".
    Integers of_rank;  ///< Indices into the names.
};

Hosts hosts_of(const Profile& profile);

Graph graph_of(const Diagnosis& diagnosis, const Hosts& hosts, const Regions& regions);

}  // namespace foamscope::analysis::view
