#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "analysis/compare/render.h"
#include "analysis/html/frame.h"
#include "analysis/html/markup.h"
#include "analysis/render/json_values.h"

namespace foamscope::analysis::compare {
namespace {

struct Curve {
    std::string name;
    std::vector<std::optional<double>> values = {};
    bool is_guide = false;
};

// See html/page/curves.js.
struct Plot {
    std::string title;
    std::string note;
    std::string x_title;
    std::string y_title;
    std::string unit;
    std::vector<double> x = {};
    std::vector<Curve> curves = {};
};

// A curve for each phase that could be told from the axis.
void add_phase_curves(Plot& plot, const Comparison& comparison, auto values_of) {
    const auto& sides = comparison.sides;
    for (const auto& entry : sides[0].aligned[0]) {
        const auto has_it = [&](const Side& side) {
            return side.total(entry.first) > 0.002 * side.total(wall_time);
        };
        if (entry.first.kind == sides[0].finest_kind() &&
            std::any_of(sides.begin(), sides.end(), has_it)) {
            plot.curves.push_back({title_of(entry.first), values_of(entry.first)});
        }
    }
}

// The mean of a side's runs, summed over `size` pieces at a time.
std::vector<double> grouped(const Side& side, const Quantity& quantity, std::size_t size) {
    std::vector<double> sums;
    for (const auto& series : side.aligned) {
        const auto& values = series.at(quantity);
        sums.resize((values.size() + size - 1) / size);
        for (std::size_t piece = 0; piece < values.size(); ++piece) {
            sums[piece / size] += values[piece] / static_cast<double>(side.aligned.size());
        }
    }
    return sums;
}

void add_course_plots(std::vector<Plot>& plots, const Comparison& comparison) {
    constexpr std::size_t most_points = 400;
    const auto& pieces = comparison.pieces;
    const auto size = (pieces.size() + most_points - 1) / most_points;
    std::vector<double> ends((pieces.size() + size - 1) / size);
    std::vector<double> lengths(ends.size());
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        ends[piece / size] = pieces[piece].end;
        lengths[piece / size] += pieces[piece].end - pieces[piece].begin;
    }
    const bool by_time = comparison.basis == Basis::time;
    const std::string axis = by_time ? "Simulated time" : "Step";
    Plot course{by_time ? "Time per simulated second" : "Time per step",
                size > 1 ? fmt::format("Each point is the mean of {} steps.", size) : "",
                axis,
                "Wall time",
                "seconds",
                ends};
    for (const auto& side : comparison.sides) {
        const auto sums = grouped(side, wall_time, size);
        auto& curve = course.curves.emplace_back(Curve{side.label});
        for (std::size_t point = 0; point < sums.size(); ++point) {
            curve.values.emplace_back(sums[point] / lengths[point]);
        }
    }
    plots.push_back(std::move(course));

    const auto& before = comparison.sides[0];
    for (std::size_t index = 1; !comparison.is_study() && index < comparison.sides.size();
         ++index) {
        const auto& after = comparison.sides[index];
        Plot lead{fmt::format("Where {} gains or loses on {}", after.label, before.label),
                  fmt::format("The difference so far, by phase. Above 0, {} has taken longer.",
                              after.label),
                  axis,
                  "Difference",
                  "seconds",
                  ends};
        add_phase_curves(lead, comparison, [&](const Quantity& phase) {
            const auto from = grouped(before, phase, size);
            const auto to = grouped(after, phase, size);
            std::vector<std::optional<double>> values(ends.size());
            double sum = 0;
            for (std::size_t point = 0; point < values.size(); ++point) {
                values[point] = sum += to[point] - from[point];
            }
            return values;
        });
        plots.push_back(std::move(lead));
    }
}

void add_scaling_plots(std::vector<Plot>& plots, const Comparison& comparison) {
    const auto& points = comparison.scaling->points;
    const auto by_ranks = [&](auto figure) {
        std::vector<std::optional<double>> values(points.size());
        std::transform(points.begin(), points.end(), values.begin(), figure);
        return values;
    };
    std::vector<double> ranks(points.size());
    std::transform(points.begin(), points.end(), ranks.begin(), std::mem_fn(&ScalingPoint::ranks));
    plots.push_back({"Speed-up",
                     "Both axes are logarithmic.",
                     "Ranks",
                     "Speed-up",
                     "ratio",
                     ranks,
                     {{"Measured", by_ranks(std::mem_fn(&ScalingPoint::speedup))},
                      {"Ideal", by_ranks(std::mem_fn(&ScalingPoint::ideal_speedup)), true}}});

    Plot pop{"POP's efficiencies",
             "Global efficiency is the product of the other three.",
             "Ranks",
             "Efficiency",
             "percent",
             ranks};
    for (const auto& metric : pop_metrics) {
        if (metric.value != &ScalingPoint::parallel && metric.value != &ScalingPoint::transfer &&
            metric.value != &ScalingPoint::serialisation) {
            pop.curves.push_back(
                {std::string(metric.title.substr(metric.title.find_first_not_of(' '))),
                 by_ranks(std::mem_fn(metric.value))});
        }
    }
    plots.push_back(std::move(pop));

    Plot cost{"What the same work costs",
              "Summed over the ranks. A phase that scales stays level.",
              "Ranks",
              "Core time",
              "seconds",
              ranks};
    add_phase_curves(cost, comparison, [&](const Quantity& phase) {
        return by_ranks([&](const ScalingPoint& point) {
            return comparison.sides[point.side].total(phase) * ranks[0] / point.ideal_time;
        });
    });
    plots.push_back(std::move(cost));
}

// Whole runs have no course, so each is a point.
Plot runs_plot(const Comparison& comparison) {
    Plot plot{"Time of each run", "In the order of the table.", "Run", "Wall time", "seconds"};
    for (const auto& side : comparison.sides) {
        auto& curve = plot.curves.emplace_back(Curve{side.label});
        curve.values.resize(plot.x.size());
        for (const double total : side.totals(wall_time)) {
            plot.x.push_back(static_cast<double>(plot.x.size() + 1));
            curve.values.emplace_back(total);
        }
    }
    return plot;
}

json::Json plot_json(const Plot& plot) {
    auto curves = json::list(plot.curves, [](const Curve& curve) -> json::Json {
        return {{"name", curve.name},
                {"values", json::list(curve.values, json::or_null<double>)},
                {"isGuide", curve.is_guide}};
    });
    return {{"xTitle", plot.x_title},
            {"yTitle", plot.y_title},
            {"unit", plot.unit},
            {"byRanks", plot.x_title == "Ranks"},
            {"x", plot.x},
            {"curves", curves}};
}

}  // namespace

std::string page_of(const Comparison& comparison) {
    std::vector<Plot> plots;
    if (comparison.scaling) {
        add_scaling_plots(plots, comparison);
    }
    if (comparison.basis == Basis::run) {
        plots.push_back(runs_plot(comparison));
    } else {
        add_course_plots(plots, comparison);
    }
    std::string figures;
    for (const auto& plot : plots) {
        figures += html::figure("curves", plot.title, plot.note);
    }
    const auto document = document_of(comparison);
    const auto heading = std::find_if(document.parts.begin(), document.parts.end(), [](auto& part) {
        return std::holds_alternative<document::Heading>(part);
    });
    // The curves are named by foamscope alone, so nothing in them can end the script element.
    return html::framed(document.title,
                        {{"compare", "Comparison", document,
                          static_cast<std::size_t>(heading - document.parts.begin()), figures}},
                        "compare", json::Json{{"curves", json::list(plots, plot_json)}}.dump());
}

}  // namespace foamscope::analysis::compare
