// What a message costs in a capture, and the graph that such prices make of its traffic.
#pragma once

#include "analysis/diagnosis.h"
#include "mapping/graph.h"

namespace foamscope::analysis {

/// If so, transfer times come from the traces.
bool has_priced_traces(const Diagnosis& diagnosis);

/// From the traces, or else the measured transfer time of all exchanges, shared out as if a message
/// cost as much as 8 KiB. Both are 0 if there is nothing to go by.
Prices prices_of(const Diagnosis& diagnosis);

struct PricedGraph {
    mapping::Graph graph;
    bool has_outside_peers = false;  ///< Ranks of other programs, which the graph leaves out.
};

/// Throws as traffic_of().
PricedGraph graph_of(const Profile& profile, const Prices& prices);

}  // namespace foamscope::analysis
