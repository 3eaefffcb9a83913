// The traffic to be placed, and the run and case that it comes from.
#pragma once

#include <filesystem>

#include "analysis/diagnosis.h"
#include "cli/map/options.h"
#include "mapping/graph.h"

namespace foamscope::cli::map {

using Notes = std::vector<std::string>;

enum class Unit : std::uint8_t { bytes, messages, time, faces, weight };

struct Input {
    mapping::Graph traffic;
    Unit unit = Unit::weight;
    std::string path;   ///< Of the capture, case or graph that gave the traffic.
    std::string basis;  ///< Of a capture's weights.
    /// There may be one even if the traffic is not its own.
    std::optional<analysis::Diagnosis> run;
    std::filesystem::path case_path;  ///< Empty if no case is known.
    bool is_outdated = false;         ///< The case was decomposed again after the run.

    /// Whether the run had the ranks that are being placed.
    [[nodiscard]] bool is_recorded() const {
        return run && !is_outdated && run->profile.rank_count == traffic.size();
    }
};

std::string_view name_of(Unit unit);

Input read_input(const TrafficOptions& options, Notes& notes);

}  // namespace foamscope::cli::map
