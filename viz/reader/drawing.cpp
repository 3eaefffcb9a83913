#include "viz/reader/drawing.h"

#include <fmt/core.h>
#include <vtkCellData.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "viz/common/arrays.h"
#include "viz/reader/shapes.h"
#include "viz/reader/sizes.h"

namespace foamscope::viz {
namespace {

namespace view = analysis::view;

using Rows = std::vector<std::size_t>;

// A tube's radius, as a share of a ball's.
constexpr double thickest = 0.5;
constexpr double thinnest = 0.06;

template <class Values>
const Values& column(const view::Table& table, std::string_view name) {
    const auto found = std::ranges::find(table, name, &view::Column::name);
    return std::get<Values>(table.at(static_cast<std::size_t>(found - table.begin())).values);
}

const view::Reals& weights_of(const view::Table& links, const DrawingStyle& style) {
    return column<view::Reals>(links, style.is_by_wait ? "wait_s" : "bytes");
}

Rows heaviest_first(const view::Table& links, const DrawingStyle& style) {
    const auto& weights = weights_of(links, style);
    const auto& between = column<view::Integers>(links, "between_hosts");
    Rows rows;
    for (std::size_t row = 0; row < weights.size(); ++row) {
        const auto kind = between[row] != 0 ? LinkChoice::between_hosts : LinkChoice::within_hosts;
        if (weights[row] > 0 && (style.links == LinkChoice::all || style.links == kind)) {
            rows.push_back(row);
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) { return weights[row]; });
    return rows;
}

view::Table rows_of(const view::Table& table, const Rows& rows) {
    view::Table chosen;
    for (const auto& whole : table) {
        const auto choose = [&]<class Values>(const Values& values) {
            Values some(rows.size());
            std::ranges::transform(rows, some.begin(),
                                   [&](std::size_t row) { return values[row]; });
            chosen.push_back({whole.name, std::move(some)});
        };
        std::visit(choose, whole.values);
    }
    return chosen;
}

// A tube's cross-section is in proportion to its weight. By wait, each end has that rank's own
// waiting, so the tube points at the rank that is waited for.
void add_tubes(const view::Table& links, const std::vector<view::Point>& centres,
               const DrawingStyle& style, double ball_radius, Shapes& shapes) {
    const auto& at_a = column<view::Reals>(links, style.is_by_wait ? "a_waits_s" : "bytes");
    const auto& at_b = column<view::Reals>(links, style.is_by_wait ? "b_waits_s" : "bytes");
    const auto& a = column<view::Integers>(links, "rank_a");
    const auto& b = column<view::Integers>(links, "rank_b");
    const auto& between = column<view::Integers>(links, "between_hosts");
    if (a.empty()) {
        return;
    }
    const double most = std::max(std::ranges::max(at_a), std::ranges::max(at_b));
    const auto radius = [&](double weight) {
        return ball_radius * std::fmax(thinnest, thickest * std::sqrt(weight / most));
    };
    const auto centre = [&](std::int64_t rank) {
        return vtkVector3d(centres.at(static_cast<std::size_t>(rank)).data());
    };
    for (std::size_t row = 0; row < a.size(); ++row) {
        shapes.add_tube({centre(a[row]), centre(b[row]), radius(at_a[row]), radius(at_b[row]),
                         between[row] != 0});
    }
}

double absent(const view::Reals& /*values*/) { return std::numeric_limits<double>::quiet_NaN(); }
std::int64_t absent(const view::Integers& /*values*/) { return -1; }
std::string absent(const view::Texts& /*values*/) { return {}; }

// Writes the columns into `cells` from the row `first` on.
void place(const view::Table& part, std::size_t first, std::size_t count, view::Table& cells) {
    for (const auto& from : part) {
        const auto copy = [&]<class Values>(const Values& values) {
            auto to = std::ranges::find(cells, from.name, &view::Column::name);
            if (to == cells.end()) {
                to = cells.insert(to, {from.name, Values(count, absent(values))});
            }
            std::ranges::copy(values, std::get<Values>(to->values).data() + first);
        };
        std::visit(copy, from.values);
    }
}

// A link within a host belongs to that host.
view::Column hosts_of(const view::Table& links, const view::Table& ranks) {
    const auto& of_rank = column<view::Integers>(ranks, "host");
    const auto& between = column<view::Integers>(links, "between_hosts");
    auto hosts = column<view::Integers>(links, "rank_a");
    for (std::size_t row = 0; row < hosts.size(); ++row) {
        hosts[row] = between[row] != 0 ? -1 : of_rank.at(static_cast<std::size_t>(hosts[row]));
    }
    return {"host", std::move(hosts)};
}

}  // namespace

Drawing::Drawing(const view::Run& run, const DrawingStyle& style)
    : style_(style), rank_count_(run.rank_count()) {
    const auto& graph = run.graph();
    auto rows = heaviest_first(graph.links, style);
    if (rows.size() > style.link_limit) {
        notes_.push_back(fmt::format("The graph has the heaviest {} of {} links; see Link Limit.",
                                     style.link_limit, rows.size()));
        rows.resize(style.link_limit);
    }
    if (!rows.empty()) {
        notes_.emplace_back("The graph's links have the figures of the whole run at any time.");
    }
    links_ = rows_of(graph.links, rows);

    const auto sizes = sizes_of(run);
    // The more shapes, the fewer pixels each has.
    const auto count = rank_count_ + rows.size();
    Shapes shapes(vtkVector3d(sizes.facing.data()), count < 500 ? 40 : count < 5000 ? 16 : 10);
    const double radius = sizes.radius * style.scale;
    for (const auto& centre : graph.centres) {
        shapes.add_ball(vtkVector3d(centre.data()), radius);
    }
    add_tubes(links_, graph.centres, style, radius, shapes);
    surface_ = shapes.surface();
}

void Drawing::fill(const view::Table& ranks, vtkPolyData& output) const {
    const auto count = static_cast<std::size_t>(surface_->GetNumberOfCells());
    view::Table cells;
    place(ranks, 0, count, cells);
    place(links_, rank_count_, count, cells);
    place({hosts_of(links_, ranks)}, rank_count_, count, cells);
    output.ShallowCopy(surface_);
    add_arrays(cells, *output.GetCellData());
    output.GetCellData()->SetActiveScalars("host");
}

}  // namespace foamscope::viz
