// The words of findings, and the text that they give to paste.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/facts.h"

namespace foamscope::analysis::rules {

/// "35%", or "0.6%" below 1%.
std::string share(double part, double whole);

/// Rounded and grouped: "12,225".
std::string whole_number(double value);

/// "rank 3", "ranks 0-3, 8"; a long list ends in "and 12 more". The ranks are in rising order.
std::string rank_list(const std::vector<std::uint32_t>& ranks);

/// "a", "a and b", "a, b and c"; a long list ends in "and 12 more".
std::string name_list(const std::vector<std::string>& names);

/// A name from a capture, made safe as one word of a shell command.
std::string shell_word(std::string_view name);

/// A name from a capture, made safe as one word of a dictionary.
std::string dictionary_word(std::string_view name);

/// `name { entries }`, on one line if that is short.
std::string dictionary(std::string_view name, std::string_view entries);

/// For `advice`: "Add to the end of FILE: `entries`".
std::string append_to(std::string_view file, std::string_view entries);

/// The lines joined, in backquotes.
std::string backquoted(std::string_view text);

/// "system/fvSolution", or "system/solid/fvSolution".
std::string case_file(std::string_view folder, std::string_view region, std::string_view name);

/// A fact's text, or an empty one.
std::string text_of(const format::Entries& entries, const std::string& key);

/// `otherwise` if the fact is absent, or is no finite number.
double real_of(const format::Entries& entries, const std::string& key, double otherwise);

/// A fact as one of OpenFOAM's switches.
bool switch_of(const format::Entries& entries, const std::string& key, bool otherwise);

bool contains(std::string_view text, std::string_view part);

}  // namespace foamscope::analysis::rules
