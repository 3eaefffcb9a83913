// The ways to place ranks. With no more ranks than slots, each gives every rank a slot of its own.
// With more, all but the launchers' two share the loads out evenly.
#pragma once

#include <span>
#include <string_view>

#include "mapping/machine.h"

namespace foamscope::mapping {

/// How long the default strategy searches. The work is counted and not timed, so a result does not
/// depend on the computer's speed or its number of cores.
enum class Effort : std::uint8_t { quick, normal, thorough };

struct Problem {
    const Graph& traffic;
    const Machine& machine;
    /// Where the ranks are now. The default strategy returns it, unless it finds a better one.
    /// Empty means the linear placement.
    Placement present = {};
    std::uint64_t seed = 1;
    Effort effort = Effort::normal;
    unsigned threads = 1;  ///< With 1, no thread is started.
};

struct Strategy {
    std::string_view name;
    std::string_view meaning;
    Placement (*place)(const Problem&);
};

/// The default is the last.
std::span<const Strategy> strategies();

/// Host after host, and slot after slot; with more ranks than slots, in blocks.
Placement place_linear(const Problem& problem);
/// Rank after rank goes to the next host, or to the next of the top groups if hosts have no names.
Placement place_round_robin(const Problem& problem);
Placement place_greedy(const Problem& problem);
Placement place_bisection(const Problem& problem);
/// Throws std::runtime_error if Scotch fails.
Placement place_scotch(const Problem& problem);
/// The default.
Placement place_multisection(const Problem& problem);

}  // namespace foamscope::mapping
