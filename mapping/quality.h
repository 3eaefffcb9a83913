// How good a placement is.
#pragma once

#include "mapping/machine.h"

namespace foamscope::mapping {

struct Quality {
    /// Each edge's weight times its distance, once: the distance-weighted volume.
    double cost = 0;
    double volume = 0;  ///< The weight of all edges.
    /// For each level, the weight of the edges whose ends first share a group there.
    std::vector<double> cut;
    double max_dilation = 0;   ///< The longest distance of any edge.
    double mean_dilation = 0;  ///< Over edges, whatever their weights.
    /// The most that any link carries, times its length. In a tree, each group and slot has one
    /// link upwards, as long as the distance of the level that it leads to.
    double congestion = 0;
    /// Mean over most, of the slots' loads. Empty slots count only if there are more ranks than
    /// slots.
    double load_balance = 1;
};

/// The placement must have a slot of the machine for each rank.
double cost_of(const Graph& traffic, const Machine& machine, const Placement& placement);
double load_balance_of(const Graph& traffic, const Machine& machine, const Placement& placement);
Quality quality_of(const Graph& traffic, const Machine& machine, const Placement& placement);

}  // namespace foamscope::mapping
