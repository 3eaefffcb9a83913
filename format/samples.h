// The content of a samples block: where one rank's program counter was found. See docs/probes.md.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "format/bytes.h"

namespace foamscope::format {

/// The most names, and the most sites, in one block.
inline constexpr std::uint32_t max_sample_names = 1U << 14U;
inline constexpr std::uint32_t max_sample_name_size = 512;
inline constexpr std::uint32_t max_samples = 1U << 18U;
/// Begins the component of a user's own library; the library's name follows.
inline constexpr std::string_view user_component = "user:";

/// Three indices into Samples::names.
struct Site {
    std::uint32_t library = 0;
    std::uint32_t function = 0;
    std::uint32_t component = 0;  ///< On whose behalf the function ran.

    auto operator<=>(const Site&) const = default;
};

struct Sample {
    std::uint64_t record = 0;
    std::uint32_t site = 0;
    std::uint32_t weight = 1;  ///< The processor time that it stands for, in units.

    bool operator==(const Sample&) const = default;
};

struct Samples {
    std::uint32_t unit_ns = 0;
    std::vector<std::string> names;
    std::vector<Site> sites;
    std::vector<Sample> samples;

    bool operator==(const Samples&) const = default;
};

inline std::string encode_samples(const Samples& samples) {
    std::string out;
    put_varint(out, samples.unit_ns);
    put_varint(out, samples.names.size());
    for (const auto& name : samples.names) {
        put_string(out, name);
    }
    put_varint(out, samples.sites.size());
    for (const auto& site : samples.sites) {
        for (const auto name : {site.library, site.function, site.component}) {
            put_varint(out, name);
        }
    }
    put_varint(out, samples.samples.size());
    std::uint64_t record = 0;
    for (const auto& sample : samples.samples) {
        put_varint(out, sample.record - record);
        put_varint(out, sample.site);
        put_varint(out, sample.weight);
        record = sample.record;
    }
    return out;
}

/// Throws Malformed. In the result, each index is inside its table.
inline Samples decode_samples(std::string_view content) {
    constexpr auto any = std::numeric_limits<std::uint32_t>::max();
    ByteReader in(content);
    const auto index_into = [&in](const auto& table) {
        const auto index = in.varint();
        if (index >= table.size()) {
            throw Malformed("an index of the samples is out of range");
        }
        return static_cast<std::uint32_t>(index);
    };
    Samples result;
    result.unit_ns = in.varint_up_to(any, "the unit of the samples");
    result.names.resize(in.length(max_sample_names, "the number of names"));
    for (auto& name : result.names) {
        name = in.string();
        if (name.size() > max_sample_name_size) {
            throw Malformed("a function's name is too long");
        }
    }
    result.sites.resize(in.length(max_sample_names, "the number of sites"));
    for (auto& site : result.sites) {
        site = {index_into(result.names), index_into(result.names), index_into(result.names)};
    }
    result.samples.resize(in.length(max_samples, "the number of samples"));
    std::uint64_t record = 0;
    for (auto& sample : result.samples) {
        record += in.varint();
        sample = {record, index_into(result.sites), in.varint_up_to(any, "a sample's weight")};
    }
    return result;
}

}  // namespace foamscope::format
