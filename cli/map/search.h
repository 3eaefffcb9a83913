// Runs the strategies, and measures what they find.
#pragma once

#include "cli/map/target.h"
#include "mapping/quality.h"
#include "mapping/strategies/strategies.h"

namespace foamscope::cli::map {

struct Search {
    /// Throws std::runtime_error for a bad flag.
    explicit Search(const SearchOptions& options);

    const mapping::Strategy* strategy;
    mapping::Effort effort;
    std::uint64_t seed;
    unsigned threads;
    bool compares;
};

struct Trial {
    std::string_view strategy;
    mapping::Placement placement = {};
    mapping::Quality quality = {};
    double time_s = 0;
};

struct Trials {
    mapping::Quality present;
    Trial chosen;
    std::vector<Trial> compared;  ///< Every strategy, if that was asked for.
};

std::string_view name_of(mapping::Effort effort);

/// With `only_swaps`, each slot keeps as many ranks as it has now, which is all that renumbering
/// can do.
Trials try_strategies(const Search& search, const mapping::Graph& traffic, const Target& target,
                      bool only_swaps, Notes& notes);

}  // namespace foamscope::cli::map
