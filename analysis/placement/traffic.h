// Who talks to whom in a capture. Vertices are its ranks, which for OpenFOAM are the subdomains.
#pragma once

#include <string>

#include "analysis/diagnosis.h"
#include "mapping/graph.h"

namespace foamscope::analysis {

enum class Weight : std::uint8_t { bytes, messages, time };

struct Traffic {
    /// Point-to-point traffic, both ways together. Loads are compute times, and a missing rank has
    /// the mean.
    mapping::Graph graph;
    std::string basis;  ///< What the weights are and what they leave out, in sentences.
};

/// A pair's time is what its messages would take between hosts, wherever it is now: its own
/// measured time would make the pairs that are well placed look unimportant. Throws
/// std::runtime_error, in words for a user, if the capture has no ranks or too many.
Traffic traffic_of(const Diagnosis& diagnosis, Weight weight);

}  // namespace foamscope::analysis
