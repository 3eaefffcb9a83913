#include "analysis/compare/scaling.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/compare/difference.h"
#include "analysis/trace/waits.h"

namespace foamscope::analysis::compare {
namespace {

double cells_of(const Side& side) {
    return static_cast<double>(side.runs[0].overview.cells.value_or(0));
}

bool all_have_cells(std::span<const Side> sides) {
    return std::all_of(sides.begin(), sides.end(),
                       [](const Side& side) { return cells_of(side) > 0; });
}

double useful_time_of(const Side& side) {
    return (side.total(wall_time) - side.total(mpi_time)) * side.ranks();
}

void add_efficiencies(ScalingPoint& point, Side& side, const Progress& progress) {
    const auto mean_of = [&](double Efficiency::*metric) {
        return side.mean([&](const Run& run) {
            const auto& efficiency = run.overview.efficiency;
            return efficiency ? std::optional((*efficiency).*metric) : std::nullopt;
        });
    };
    point.parallel = mean_of(&Efficiency::parallel);
    point.load_balance = mean_of(&Efficiency::load_balance);
    point.communication = mean_of(&Efficiency::communication);
    if (point.parallel && point.computation) {
        point.global = *point.parallel * *point.computation;
    }

    std::map<const Run*, std::optional<double>> transfers;
    for (auto& run : side.runs) {
        if (const auto waits = analyse_waits(run.profile, run.overview, {}, progress)) {
            transfers[&run] = waits->transfer;
        }
    }
    point.transfer = side.mean([&](const Run& run) { return transfers[&run]; });
    if (point.communication && point.transfer > 0) {
        point.serialisation = std::min(*point.communication / *point.transfer, 1.0);
    }
}

std::optional<Bottleneck> bottleneck_of(std::span<const Side> sides,
                                        std::span<const ScalingPoint> points) {
    constexpr double notable = 0.1;
    if (points.back().efficiency() >= 1 - notable) {
        return std::nullopt;
    }
    const auto& reference = sides[points[0].side];
    const auto excess_at = [&](const ScalingPoint& point, const Quantity& quantity) {
        return sides[point.side].total(quantity) - reference.total(quantity) * point.ideal_time;
    };
    const auto kind = reference.finest_kind();
    Bottleneck worst;
    for (const auto& [quantity, values] : reference.aligned[0]) {
        if (quantity.kind == kind && excess_at(points.back(), quantity) > worst.excess_s) {
            worst = {quantity, excess_at(points.back(), quantity)};
        }
    }
    worst.share = worst.excess_s / sides[points.back().side].total(wall_time);
    worst.from_ranks =
        std::find_if(points.begin(), points.end() - 1, [&](const auto& point) {
            return excess_at(point, worst.quantity) > notable * sides[point.side].total(wall_time);
        })->ranks;
    return worst;
}

}  // namespace

std::string_view name_of(ScalingKind kind) {
    constexpr std::array<std::string_view, 3> names{"strong", "weak", "mixed"};
    return names.at(static_cast<std::size_t>(kind));
}

ScalingKind scaling_kind_of(std::span<const Side> sides) {
    // A mesher gives slightly different meshes on different ranks.
    const auto is_constant = [&](auto figure, double tolerance) {
        return std::all_of(sides.begin(), sides.end(), [&](const Side& side) {
            return std::abs(figure(side) / figure(sides[0]) - 1) <= tolerance;
        });
    };
    if (!all_have_cells(sides) || is_constant(cells_of, 0.05)) {
        return ScalingKind::strong;
    }
    return is_constant([](const Side& side) { return cells_of(side) / side.ranks(); }, 0.15)
               ? ScalingKind::weak
               : ScalingKind::mixed;
}

Scaling scaling_of(std::span<Side> sides, std::optional<ScalingKind> kind,
                   const Progress& progress) {
    Scaling scaling;
    scaling.kind = kind.value_or(scaling_kind_of(sides));
    scaling.is_from_cells = !kind && all_have_cells(sides);
    auto& points = scaling.points;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        auto& point = points.emplace_back();
        point.side = side;
        point.ranks = sides[side].ranks();
    }
    std::sort(points.begin(), points.end(),
              [](const auto& one, const auto& other) { return one.ranks < other.ranks; });

    const auto& reference = sides[points[0].side];
    for (auto& point : points) {
        auto& side = sides[point.side];
        point.ideal_speedup = static_cast<double>(point.ranks) / reference.ranks();
        double work = 1;
        if (scaling.kind != ScalingKind::strong) {
            work =
                scaling.is_from_cells ? cells_of(side) / cells_of(reference) : point.ideal_speedup;
        }
        point.ideal_time = work / point.ideal_speedup;
        if (&side != &reference) {
            const auto inverse = difference_of(side, reference, 0);
            point.speedup = work * inverse.ratio;
            if (inverse.interval) {
                point.speedup_interval = {work * inverse.interval->low,
                                          work * inverse.interval->high};
            }
        }
        if (useful_time_of(side) > 0) {
            point.computation = work * useful_time_of(reference) / useful_time_of(side);
        }
        add_efficiencies(point, side, progress);
    }
    scaling.bottleneck = bottleneck_of(sides, points);
    return scaling;
}

}  // namespace foamscope::analysis::compare
