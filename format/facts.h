// The content of a facts block: what does not change from step to step.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::format {

/// The most sections, and the most entries over all sections, in one block.
inline constexpr std::uint32_t max_facts = 1U << 16U;

using Entries = std::map<std::string, std::string>;

struct Section {
    std::string name;
    Entries entries;

    bool operator==(const Section&) const = default;
};

using Facts = std::vector<Section>;

/// Values of `reason` in the `end` section.
namespace end_reason {
inline constexpr const char* finished = "finished";
inline constexpr const char* stopped = "stopped";
inline constexpr const char* aborted = "aborted";
inline constexpr const char* exited = "exited";
inline constexpr const char* failed = "failed";
}  // namespace end_reason

std::string encode_facts(const Facts& facts);

/// Throws Malformed.
Facts decode_facts(std::string_view content);

}  // namespace foamscope::format
