// What more ranks gained: speed-up, POP's efficiencies, and the phase that holds them back.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/compare/side.h"

namespace foamscope::analysis::compare {

enum class ScalingKind : std::uint8_t {
    strong,  ///< The same work.
    weak,    ///< The same work for each rank.
    mixed    ///< Neither; the work is taken to go with the cells.
};

std::string_view name_of(ScalingKind kind);

struct ScalingPoint {
    std::size_t side = 0;
    std::uint32_t ranks = 0;
    double ideal_speedup = 1;
    double ideal_time = 1;  ///< As a share of the reference's.
    double speedup = 1;     ///< In work done per second.
    std::optional<Interval> speedup_interval;
    std::optional<double> computation;
    std::optional<double> global;
    std::optional<double> parallel;
    std::optional<double> load_balance;
    std::optional<double> communication;
    std::optional<double> serialisation;
    std::optional<double> transfer;

    [[nodiscard]] double efficiency() const { return speedup / ideal_speedup; }
};

/// A row of POP's table.
struct PopMetric {
    const char* key;
    std::string_view title;  ///< Indented under the metric that it is a factor of.
    std::optional<double> ScalingPoint::*value;
};

inline constexpr std::array<PopMetric, 7> pop_metrics{{
    {"global", "Global efficiency", &ScalingPoint::global},
    {"computation_scalability", "  Computation scalability", &ScalingPoint::computation},
    {"parallel", "  Parallel efficiency", &ScalingPoint::parallel},
    {"load_balance", "    Load balance", &ScalingPoint::load_balance},
    {"communication", "    Communication", &ScalingPoint::communication},
    {"serialisation", "      Serialisation", &ScalingPoint::serialisation},
    {"transfer", "      Transfer", &ScalingPoint::transfer},
}};

/// The phase or, in a program without phases, the activity that is furthest above its ideal time
/// on the most ranks.
struct Bottleneck {
    Quantity quantity;
    double excess_s = 0;
    double share = 0;              ///< Of that run's time.
    std::uint32_t from_ranks = 0;  ///< The fewest on which its excess is a tenth of the run.
};

struct Scaling {
    ScalingKind kind = ScalingKind::strong;
    bool is_from_cells = false;
    std::vector<ScalingPoint> points;      ///< By ranks; the first is the reference.
    std::optional<Bottleneck> bottleneck;  ///< Empty if the efficiency stays at 90% or more.
};

/// Needs no alignment. Strong if any side's cells are unknown.
ScalingKind scaling_kind_of(std::span<const Side> sides);

/// The sides are aligned, and differ in their ranks. Reads their traces, and adds what is damaged
/// in those to their problems.
Scaling scaling_of(std::span<Side> sides, std::optional<ScalingKind> kind,
                   const Progress& progress);

}  // namespace foamscope::analysis::compare
