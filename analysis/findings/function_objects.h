// What each function object costs.
#pragma once

#include "analysis/findings/review.h"

namespace foamscope::analysis::rules {

struct FunctionCost {
    std::string name;
    const format::Entries* facts = nullptr;  ///< Never null; empty if they were not recorded.
    Spread busy;                             ///< Time outside MPI.
    double cost_s = 0;  ///< The busiest rank's time, and the MPI time that all ranks have.
};

/// The costliest few, first to last, without foamScope itself.
std::vector<FunctionCost> function_costs_of(const Review& review);

/// Sets `keywords` in each of the named objects of controlDict.
Change change_functions(const std::vector<std::pair<std::string, std::string>>& keywords_by_name);

}  // namespace foamscope::analysis::rules
