// The text of an OpenFOAM dictionary: where its entries stand, and edits that leave all else alone.
// It expands nothing. What a dictionary means is for OpenFOAM to say; see expansion.h.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::tune {

/// Keywords from the outermost on, as they are written: a pattern has its quotes.
using Path = std::vector<std::string>;

/// The entries that are no dictionaries. Each run of blanks in a value is one space.
using Values = std::map<Path, std::string>;

/// Dictionaries that are nested deeper than this count as values.
inline constexpr int deepest_dictionary = 64;

/// Directives and macros that stand in place of an entry are passed over.
Values values_of(std::string_view text);

/// Where an edit goes. Each is surer than the one before to have the last word, and less tidy.
enum class Place : unsigned char { at_entry, end_of_dictionary, end_of_file };

/// Sets an entry or, without a value, removes it. New lines take the indentation, alignment and
/// line ends of their neighbours. Any text is accepted.
std::string edited(std::string text, const Path& path, const std::optional<std::string>& value,
                   Place place);

/// "solvers/p/solver".
std::string name_of(const Path& path);

std::string unquoted(std::string_view keyword);

}  // namespace foamscope::tune
