// All that the command found and did, and its two forms.
#pragma once

#include "cli/map/output.h"
#include "cli/map/verdict.h"

namespace foamscope::cli::map {

struct Outcome {
    const Input& input;
    const Target& target;
    const Search& search;
    const Trials& trials;
    const Verdict& verdict;
    const Output& output;
    const Notes& notes;
};

std::string text_of(const Outcome& outcome);
std::string json_of(const Outcome& outcome);

}  // namespace foamscope::cli::map
