// Numbers and foreign text, as a person reads them. What was not measured is "-".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::analysis {

std::string duration(std::optional<double> seconds);
std::string percent(double part, double whole);
/// "25%", and "<1%" for a part that would round to nothing.
std::string whole_percent(double part, double whole);
std::string count(std::optional<std::uint64_t> number);
std::string byte_size(std::optional<std::uint64_t> bytes);

/// "1 rank", "2,048 ranks".
std::string counted(std::uint64_t number, std::string_view noun);

/// "a, b and c".
std::string listed(const std::vector<std::string>& items, std::string_view last = " and ");

/// Views into `text`.
std::vector<std::string_view> lines_of(std::string_view text);

/// A demangled name without OpenFOAM's namespace, template arguments, parameters or return type.
std::string short_function_name(std::string_view name);

/// ISO 8601, to the second.
std::string utc_time(std::uint64_t unix_ns);

/// Replaces control characters and broken UTF-8 by '?', so a name cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace foamscope::analysis
