#include "analysis/profile.h"

#include <charconv>

namespace foamscope::analysis {

std::optional<std::uint64_t> number_fact(const format::Entries& entries, const std::string& key) {
    const auto text = fact(entries, key).value_or("");
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                    : std::nullopt;
}

format::Entries settings_of(const format::Entries& solver) {
    constexpr std::string_view prefix = "set.";
    format::Entries settings;
    for (const auto& [key, value] : solver) {
        if (key.starts_with(prefix)) {
            settings[key.substr(prefix.size())] = value;
        }
    }
    return settings;
}

std::pair<std::uint64_t, std::optional<std::uint64_t>> bytes_of_bucket(std::size_t bucket) {
    const auto end = std::uint64_t{1} << bucket;
    return {end / 2, bucket + 1 < format::size_buckets ? std::optional(end - 1) : std::nullopt};
}

}  // namespace foamscope::analysis
