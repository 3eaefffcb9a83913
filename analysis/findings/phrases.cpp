#include "analysis/findings/phrases.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/findings/numbers.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::rules {
namespace {

constexpr std::size_t most_listed = 6;

// Letters, digits and `others` stay; anything else becomes '_'.
std::string restricted(std::string_view name, std::string_view others) {
    std::string safe(name.empty() ? "_" : name);
    for (char& letter : safe) {
        const bool is_plain = (letter >= 'a' && letter <= 'z') ||
                              (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
        letter = is_plain || others.find(letter) != std::string_view::npos ? letter : '_';
    }
    return safe;
}

}  // namespace

std::string share(double part, double whole) {
    const double value = 100 * ratio(part, whole);
    return fmt::format("{:.{}f}%", value, value > 0 && value < 0.95 ? 1 : 0);
}

std::string whole_number(double value) {
    return count(value > 0 ? static_cast<std::uint64_t>(std::min(value + 0.5, 1e19)) : 0);
}

std::string rank_list(const std::vector<std::uint32_t>& ranks) {
    std::string text = ranks.size() == 1 ? "rank " : "ranks ";
    std::size_t first = 0;
    for (std::size_t runs = 0; first < ranks.size() && runs < most_listed; ++runs) {
        auto last = first;
        while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) {
            ++last;
        }
        text += fmt::format("{}{}", runs > 0 ? ", " : "", ranks[first]);
        text += last > first ? fmt::format("-{}", ranks[last]) : "";
        first = last + 1;
    }
    return first < ranks.size() ? fmt::format("{} and {} more", text, ranks.size() - first) : text;
}

std::string name_list(const std::vector<std::string>& names) {
    std::string text;
    for (std::size_t index = 0; index < std::min(names.size(), most_listed); ++index) {
        text += index == 0 ? "" : index + 1 == names.size() ? " and " : ", ";
        text += names[index];
    }
    return names.size() > most_listed
               ? fmt::format("{} and {} more", text, names.size() - most_listed)
               : text;
}

std::string shell_word(std::string_view name) {
    return restricted(name, name.starts_with('-') ? "." : ".-+");
}

std::string dictionary_word(std::string_view name) { return restricted(name, ".-+:,=()|*?[]^"); }

std::string dictionary(std::string_view name, std::string_view entries) {
    // A report has one screen for three changes.
    constexpr std::size_t longest_line = 68;
    if (const auto line = backquoted(fmt::format("{} {{ {} }}", name, entries));
        line.size() <= longest_line + 2) {
        return line.substr(1, line.size() - 2);
    }
    std::string text = fmt::format("{}\n{{\n", name);
    while (!entries.empty()) {
        const auto line = entries.substr(0, entries.find('\n'));
        text += fmt::format("    {}\n", line);
        entries.remove_prefix(std::min(line.size() + 1, entries.size()));
    }
    return text + "}";
}

std::string append_to(std::string_view file, std::string_view entries) {
    return fmt::format("Add to the end of {}: {}", file, backquoted(entries));
}

std::string backquoted(std::string_view text) {
    std::string line = "`";
    for (const char letter : text) {
        const bool is_blank = letter == ' ' || letter == '\n';
        if (!is_blank || line.back() != ' ') {
            line += is_blank ? ' ' : letter;
        }
    }
    return line + "`";
}

std::string case_file(std::string_view folder, std::string_view region, std::string_view name) {
    return fmt::format("{}/{}{}", folder, region.empty() ? "" : shell_word(region) + "/", name);
}

std::string text_of(const format::Entries& entries, const std::string& key) {
    const auto found = entries.find(key);
    return found == entries.end() ? "" : found->second;
}

double real_of(const format::Entries& entries, const std::string& key, double otherwise) {
    const auto text = text_of(entries, key);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_number = error == std::errc() && end == text.data() + text.size();
    // The bound keeps products of settings finite.
    return is_number && std::abs(value) < 1e100 ? value : otherwise;
}

bool switch_of(const format::Entries& entries, const std::string& key, bool otherwise) {
    const auto text = text_of(entries, key);
    if (text.empty()) {
        return otherwise;
    }
    return text == "true" || text == "yes" || text == "on" || text == "1" || text == "y" ||
           text == "t" || text == "any";
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

}  // namespace foamscope::analysis::rules
