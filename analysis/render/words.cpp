#include "analysis/render/words.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace foamscope::analysis {
namespace {

std::string three_digits(double value, std::string_view unit) {
    const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    return fmt::format("{:.{}f} {}", value, decimals, unit);
}

// The length of the harmless character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    if (byte(0) < 0x80) {
        return byte(0) >= 0x20 && byte(0) != 0x7F ? 1 : 0;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
    if (length < 2 || length > 4 || length > text.size()) {
        return 0;
    }
    std::uint32_t code = byte(0) & (0x7FU >> length);
    for (std::size_t index = 1; index < length; ++index) {
        if (std::countl_one(byte(index)) != 1) {
            return 0;
        }
        code = code << 6U | (byte(index) & 0x3FU);
    }
    // The least code of each length; for two bytes, the first after the C1 controls.
    constexpr std::array<std::uint32_t, 5> least{0, 0, 0xA0, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return code >= least[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string duration(std::optional<double> seconds) {
    if (!seconds) {
        return "-";
    }
    if (*seconds == 0) {
        return "0";
    }
    if (*seconds < 0.9995e-3) {
        return three_digits(*seconds * 1e6, "us");
    }
    if (*seconds < 0.9995) {
        return three_digits(*seconds * 1e3, "ms");
    }
    if (*seconds < 600) {
        return three_digits(*seconds, "s");
    }
    return *seconds < 7200 ? three_digits(*seconds / 60, "min")
                           : three_digits(*seconds / 3600, "h");
}

std::string percent(double part, double whole) {
    return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "-";
}

std::string whole_percent(double part, double whole) {
    if (!(whole > 0)) {
        return "-";
    }
    return part > 0 && part < 0.005 * whole ? "<1%" : fmt::format("{:.0f}%", 100 * part / whole);
}

std::string count(std::optional<std::uint64_t> number) {
    return number ? fmt::format("{}", fmt::group_digits(*number)) : "-";
}

std::string byte_size(std::optional<std::uint64_t> bytes) {
    if (!bytes || *bytes < 1024) {
        return bytes ? fmt::format("{} B", *bytes) : "-";
    }
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const auto power = static_cast<unsigned>(std::bit_width(*bytes) - 1) / 10;
    return three_digits(
        static_cast<double>(*bytes) / static_cast<double>(std::uint64_t{1} << (10 * power)),
        units[power]);
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", count(number), noun, number == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::string_view last) {
    std::string text;
    for (std::size_t index = 0; index < items.size(); ++index) {
        text += index == 0 ? "" : index + 1 == items.size() ? last : ", ";
        text += items[index];
    }
    return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
    }
    return lines;
}

std::string short_function_name(std::string_view name) {
    std::string text;
    int depth = 0;
    while (!name.empty()) {
        if (name.starts_with("Foam::") || name.starts_with("(anonymous namespace)::")) {
            name.remove_prefix(name.find("::") + 2);
            continue;
        }
        const char letter = name[0];
        std::size_t length = 1;
        if (depth == 0 && name.starts_with("operator")) {
            length =
                std::min(name.starts_with("operator()") ? 10 : name.find_first_not_of("<>=-", 8),
                         name.size());
        }
        depth += letter == '<' || letter == '(' ? 1 : 0;
        text += depth == 0 ? name.substr(0, length) : "";
        depth -= depth > 0 && (letter == '>' || letter == ')') ? 1 : 0;
        name.remove_prefix(length);
    }
    text.resize(text.size() - (text.ends_with(" const") ? 6 : 0));
    // A template's name begins with its return type.
    const auto space = text.rfind(' ', text.find("operator"));
    return space == std::string::npos ? text : text.substr(space + 1);
}

std::string utc_time(std::uint64_t unix_ns) {
    return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}",
                       fmt::gmtime(static_cast<std::time_t>(unix_ns / 1'000'000'000)));
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const auto length = printable_length(text);
        safe += length == 0 ? "?" : text.substr(0, length);
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return safe;
}

}  // namespace foamscope::analysis
