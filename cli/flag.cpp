#include "cli/flag.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>

#include "analysis/render/words.h"
#include "mapping/machine.h"

namespace foamscope::cli {
namespace {

std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (;;) {
        parts.push_back(text.substr(0, text.find_first_of(separators)));
        if (parts.back().size() == text.size()) {
            return parts;
        }
        text.remove_prefix(parts.back().size() + 1);
    }
}

template <typename T>
std::optional<T> number_within(std::string_view text, T least, T most) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    T number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool is_whole_text = error == std::errc() && end == text.data() + text.size();
    return is_whole_text && number >= least && number <= most ? std::optional(number)
                                                              : std::nullopt;
}

std::uint32_t size_in(const Flag& flag, std::string_view text, std::string_view example) {
    const auto size = number_within(text, 1U, mapping::max_slots);
    if (!size) {
        flag.refuse(fmt::format("expected whole numbers from 1 to {}, such as {}",
                                mapping::max_slots, example));
    }
    return *size;
}

std::string without(std::string_view marks, std::string text) {
    std::erase_if(text, [&](char letter) { return marks.find(letter) != std::string_view::npos; });
    for (auto& letter : text) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return text;
}

// So that "Round_Robin" and "roundrobin" both find "round-robin".
std::string folded(std::string name) { return without("-_", std::move(name)); }

using Units = std::map<std::string_view, double>;

// Takes a number from 0 and its unit off the text. NaN, which is in no range, for anything else.
double take_amount(std::string_view& text, const Units& units) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    text = {end, text.end()};
    const auto name = text.substr(0, text.find_first_of("0123456789"));
    text.remove_prefix(name.size());
    const auto unit = units.find(name);
    const bool is_amount =
        error == std::errc() && std::isfinite(number) && number >= 0 && unit != units.end();
    return is_amount ? number * unit->second : NAN;
}

double amount_of(const Flag& flag, const Units& units) {
    const auto text = without(" \t", flag.value);
    std::string_view rest = text;
    const double amount = take_amount(rest, units);
    return rest.empty() ? amount : NAN;
}

}  // namespace

void Flag::refuse(const std::string& cause) const {
    throw std::runtime_error(fmt::format("{} \"{}\": {}", name, value, cause));
}

std::uint64_t Flag::whole_number(std::uint64_t least, std::uint64_t most) const {
    const auto number = number_within(value, least, most);
    if (!number) {
        refuse(fmt::format("expected a whole number from {} to {}", least, most));
    }
    return *number;
}

std::vector<std::uint32_t> Flag::sizes() const {
    std::vector<std::uint32_t> all;
    for (const auto part : split_at(value, ":xX,")) {
        all.push_back(size_in(*this, part, "8:8:64 or 4x4x4"));
    }
    return all;
}

std::vector<std::uint32_t> Flag::counts() const {
    constexpr std::string_view example = "16 or 16(x2),8";
    std::vector<std::uint32_t> all;
    for (auto part : split_at(value, ",")) {
        std::uint32_t times = 1;
        if (const auto at = part.find("(x"); at != std::string::npos && part.ends_with(')')) {
            times = size_in(*this, part.substr(at + 2, part.size() - at - 3), example);
            part = part.substr(0, at);
        }
        if (all.size() + times > mapping::max_slots) {
            refuse(fmt::format("that is more than {} hosts", mapping::max_slots));
        }
        all.insert(all.end(), times, size_in(*this, part, example));
    }
    return all;
}

std::vector<double> Flag::distances() const {
    std::vector<double> all;
    for (const auto part : split_at(value, ":,")) {
        const auto distance = number_within(part, 0.0, mapping::max_weight);
        if (!distance) {
            refuse("expected numbers from 0 to 1e30, such as 1:10:100");
        }
        all.push_back(*distance);
    }
    return all;
}

double Flag::count(double most) const {
    const double number = amount_of(*this, {{"", 1}, {"k", 1e3}, {"m", 1e6}});
    if (!(number >= 1 && number <= most && std::abs(number - std::round(number)) < 1e-3)) {
        refuse("expected a whole number from 1 to " +
               analysis::count(static_cast<std::uint64_t>(most)) + ", such as 64, 200k or 2.5M");
    }
    return std::round(number);
}

double Flag::share() const {
    const double number = amount_of(*this, {{"", 1}, {"%", 0.01}});
    if (std::isnan(number)) {
        refuse("expected a share, such as 5% or 0.05");
    }
    return number;
}

double Flag::percentage() const {
    const double number = amount_of(*this, {{"", 1}}) == 0 ? 0 : amount_of(*this, {{"%", 1}});
    if (std::isnan(number)) {
        refuse("expected a percentage, such as 5%");
    }
    return number / 100;
}

double Flag::seconds() const {
    const auto text = without(" \t", value);
    double sum = 0;
    for (std::string_view rest = text; !rest.empty() && !std::isnan(sum);) {
        sum += take_amount(rest, {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}});
    }
    if (!(sum > 0 && sum < 1e8)) {
        refuse("expected a time such as 90s, 10m or 1h30m");
    }
    return sum;
}

std::size_t Flag::choice(const std::vector<std::string>& names) const {
    const auto found = std::ranges::find(names, folded(value), folded);
    if (found == names.end()) {
        refuse("expected " + analysis::listed(names, " or "));
    }
    return static_cast<std::size_t>(found - names.begin());
}

}  // namespace foamscope::cli
