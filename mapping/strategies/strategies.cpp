#include "mapping/strategies/strategies.h"

#include "mapping/strategies/scotch_library.h"

namespace foamscope::mapping {

std::span<const Strategy> strategies() {
    static const auto all = [] {
        std::vector<Strategy> list{
            {"linear", "Fills one host after another", place_linear},
            {"round-robin", "Deals ranks to the hosts in turn", place_round_robin},
            {"greedy", "Grows each group from one rank", place_greedy},
            {"bisection", "Halves the ranks again and again", place_bisection},
            {"multisection", "Splits along the machine's tree, and searches on",
             place_multisection}};
        if (has_scotch()) {
            list.insert(list.end() - 1, {"scotch", "Scotch's own mapper", place_scotch});
        }
        return list;
    }();
    return all;
}

}  // namespace foamscope::mapping
