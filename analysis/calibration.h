// A machine file: what `foamscope calibrate` measured. docs/predict.md gives its keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.h"
#include "analysis/render/document.h"

namespace foamscope::analysis {

struct MemoryRate {
    std::uint32_t ranks = 1;
    double bytes_per_s = 0;  ///< Of these ranks together.
};

/// Between two ranks that first meet at one level of the machine.
struct Link {
    std::string level;
    std::uint32_t hosts = 1;  ///< The most that the level joins; 1 within a host.
    double latency_s = 0;     ///< One way.
    double bytes_per_s = 0;
};

struct Calibration {
    std::string origin;  ///< The file that it was read from.
    std::string host;    ///< Whose memory was measured; the next three describe it.
    std::string cpu_model;
    std::uint32_t cores = 1;
    std::optional<std::uint64_t> cache_bytes;  ///< All its outermost caches together.
    std::uint32_t ranks_per_host = 1;
    bool is_oversubscribed = false;
    std::vector<MemoryRate> memory;  ///< At least one, by rising ranks.
    std::vector<Link> links;         ///< Innermost first.
    std::vector<std::string> notes;

    /// Of so many ranks together: linear between the measured counts, and level beyond them.
    [[nodiscard]] double bandwidth(double ranks) const;
    /// The link that ranks on so many hosts must cross; empty if none of its kind was measured.
    [[nodiscard]] std::optional<Link> link_for(std::uint32_t hosts) const;
};

std::string render_calibration(const Calibration& calibration);
document::Document describe_calibration(const Calibration& calibration);

/// Both throw std::runtime_error, with the file and the key at fault.
Calibration parse_calibration(const std::string& text, const std::string& origin);
Calibration read_calibration(const std::filesystem::path& file);

/// A warning, if the capture has a host of another processor than the file's.
std::optional<std::string> processor_mismatch(const Calibration& calibration,
                                              const Profile& profile);

/// The sum of the outermost caches in hwloc's XML; empty if it names none.
std::optional<std::uint64_t> cache_bytes_in(std::string_view topology_xml);

}  // namespace foamscope::analysis
