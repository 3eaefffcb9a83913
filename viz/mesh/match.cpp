#include "viz/mesh/match.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/diagnosis.h"
#include "viz/mesh/error.h"

namespace foamscope::mesh {
namespace {

namespace view = analysis::view;

view::Reals cells_at(const view::Run& run, view::Moment moment) {
    auto table = run.ranks(moment);
    return std::get<view::Reals>(std::ranges::find(table, "cells", &view::Column::name)->values);
}

bool differ(double a, double b) { return a < b || a > b; }  // Not if one is unknown.

bool is_near(const Point& a, const Point& b, double slack) {
    return std::ranges::equal(a, b, [&](double x, double y) { return std::abs(x - y) <= slack; });
}

std::string text_of(const Point& point) {
    return fmt::format("({:.6g} {:.6g} {:.6g})", point[0], point[1], point[2]);
}

// A choice among Sources::regions.
using Choice = std::vector<bool>;

class Matcher {
public:
    Matcher(const view::Run& run, const Sources& sources, const std::vector<Shape>& shapes)
        : run_(run), sources_(sources), shapes_(shapes), last_step_(run.times().size() - 1) {}

    [[nodiscard]] Match match() const {
        std::string first_cause;
        for (const auto& choice : choices()) {
            Match found;
            const auto cause = mismatch(choice, found);
            if (cause.empty()) {
                return found;
            }
            first_cause = first_cause.empty() ? cause : first_cause;
        }
        fail_to_match(sources_.opened, sources_.recorded,
                      first_cause.empty() ? "they have no region in common" : first_cause);
    }

private:
    // A capture without geometry does not name its regions, and a case of several often still
    // has the mesh that they were split from.
    [[nodiscard]] std::vector<Choice> choices() const {
        std::vector<Choice> all(run_.regions().empty() ? 3 : 1);
        for (const auto& region : sources_.regions) {
            all[0].push_back(run_.regions().empty() || run_.regions().contains(region.name));
            for (std::size_t other = 1; other < all.size(); ++other) {
                all[other].push_back(region.name.empty() == (other == 2));
            }
        }
        std::erase_if(all, [](const Choice& one) { return std::ranges::count(one, true) == 0; });
        return all;
    }

    // Nothing if they match.
    std::string mismatch(const Choice& choice, Match& found) const {
        bool is_first = true;
        bool is_last = true;
        Instance newest;
        for (std::size_t index = 0; index < choice.size(); ++index) {
            const auto& [name, faces, whole_faces] = sources_.regions[index];
            if (!choice[index]) {
                continue;
            }
            if (auto cause = outside_the_run(name, faces); !cause.empty()) {
                return cause;
            }
            found.regions.push_back(name);
            is_first &= faces == sources_.first(name, "faces");
            is_last &= faces == sources_.ranks.latest(sources_.rank_times, end(), name, "faces");
            newest = faces.time > newest.time ? faces : newest;
        }
        const auto step = is_first ? 0 : run_.step_at(newest.time);
        const auto cells = cells_at(run_, {view::Span::step, step});
        is_last &= std::ranges::equal(cells, cells_at(run_, {view::Span::step, last_step_}),
                                      [](double a, double b) { return !differ(a, b); });
        found.has_changed = !is_first || !is_last;

        if (run_.regions().empty() || !has_first_points(found.regions)) {
            found.notes.emplace_back(
                "The mesh was checked against the capture by its counts of cells and faces, but "
                "not by its position.");
            const auto cause = other_size(choice, cells, is_last);
            return cause.empty() ? possible_swap(found.regions, cells) : cause;
        }
        const auto cause = other_place(choice, is_first);
        return cause.empty() && !is_first ? other_size(choice, cells, is_last) : cause;
    }

    // Counts cannot tell ranks of one size apart, so only the files that the run read will do.
    [[nodiscard]] std::string possible_swap(const std::vector<std::string>& regions,
                                            view::Reals cells) const {
        const auto is_newer = [&](const std::string& region) {
            const auto faces = sources_.first(region, "faces").file(region, "faces");
            return sources_.ranks.written_ns(faces) > run_.diagnosis().profile.run_id;
        };
        std::erase_if(cells, [](double count) { return !(count > 0); });
        std::ranges::sort(cells);
        return std::ranges::adjacent_find(cells) != cells.end() &&
                       std::ranges::any_of(regions, is_newer)
                   ? "the case was decomposed or copied after the run began, and its ranks of "
                     "equal size cannot be told apart by their position"
                   : "";
    }

    // The name of a time directory is rounded.
    [[nodiscard]] double end() const {
        const auto& times = run_.times();
        const double before = last_step_ > 0 ? times[last_step_ - 1] : sources_.recorded.start_time;
        return times.back() + (std::abs(times.back() - before) / 2);
    }

    [[nodiscard]] std::string outside_the_run(const std::string& region,
                                              const Instance& faces) const {
        const auto first = sources_.first(region, "faces");
        if (faces.time > end()) {
            return fmt::format("the mesh{} in {}/ is from after the capture's end, at time {:g}",
                               of_region(region), faces.name, run_.times().back());
        }
        if (faces.time < first.time) {
            return fmt::format(
                "ParaView shows the mesh{} in {}/, and the run began with that in {}/ ({})",
                of_region(region), faces.name, first.name,
                first.name == "0" ? "switch off the reader's Skip Zero Time" : "go to that time");
        }
        return {};
    }

    // Of a mesh that moves, purgeWrite may have removed the time that the run began with.
    [[nodiscard]] bool has_first_points(const std::vector<std::string>& regions) const {
        const auto& times = sources_.rank_times;
        return std::ranges::count(times, sources_.recorded.start_time, &Instance::time) > 0 ||
               std::ranges::all_of(regions, [&](const std::string& region) {
                   return sources_.ranks.latest(times, HUGE_VAL, region, "points") == Instance();
               });
    }

    [[nodiscard]] std::string other_place(const Choice& choice, bool is_first) const {
        for (const auto& shape : shapes_) {
            if (!choice[shape.region]) {
                continue;
            }
            const auto& region = sources_.regions[shape.region].name;
            const auto& recorded = run_.regions().at(region).at(shape.rank);
            if (!recorded) {
                continue;
            }
            if (is_first && shape.topology.cells != recorded->cells) {
                return fmt::format("rank {} has {} cells{} in the case, and had {} in the run",
                                   shape.rank, shape.topology.cells, of_region(region),
                                   recorded->cells);
            }
            const auto& [mean, low, high] = shape.first_extent;
            const double slack = shape.first_extent.slack();
            if (recorded->cells > 0 && !(is_near(mean, recorded->centre, slack) &&
                                         is_near(low, recorded->bounds.min, slack) &&
                                         is_near(high, recorded->bounds.max, slack))) {
                return fmt::format(
                    "rank {}'s part{} lies from {} to {} around {} in the case, and lay from {} to "
                    "{} around {} in the run",
                    shape.rank, of_region(region), text_of(low), text_of(high), text_of(mean),
                    text_of(recorded->bounds.min), text_of(recorded->bounds.max),
                    text_of(recorded->centre));
            }
        }
        return {};
    }

    // What the capture counts at each step: all regions together, even those that a solver makes
    // for itself. Tells whether there are such.
    bool add_unwritten_regions(std::vector<Topology>& totals) const {
        bool has_any = false;
        for (const auto& [name, subdomains] : run_.regions()) {
            if (std::ranges::count(sources_.regions, name, &Region::name) == 0) {
                has_any = true;
                for (std::size_t rank = 0; rank < totals.size(); ++rank) {
                    totals[rank].cells += subdomains.at(rank).value_or(view::Subdomain()).cells;
                }
            }
        }
        return has_any;
    }

    [[nodiscard]] std::string other_size(const Choice& choice, const view::Reals& cells,
                                         bool is_last) const {
        std::vector<Topology> totals(run_.rank_count());
        for (const auto& shape : shapes_) {
            if (choice[shape.region]) {
                totals[shape.rank].cells += shape.topology.cells;
                totals[shape.rank].internal_faces += shape.topology.internal_faces;
                totals[shape.rank].face_span += shape.topology.face_span;
            }
        }
        const bool has_faces = !add_unwritten_regions(totals) && is_last;
        const auto& ranks = run_.diagnosis().profile.ranks;
        for (std::uint32_t rank = 0; rank < totals.size(); ++rank) {
            const auto& total = totals[rank];
            if (differ(static_cast<double>(total.cells), cells[rank])) {
                return fmt::format("rank {} has {} cells in the case, and had {:.0f} in the run",
                                   rank, total.cells, cells[rank]);
            }
            if (!has_faces || std::isnan(cells[rank]) || !ranks.contains(rank)) {
                continue;
            }
            const auto& usage = ranks.at(rank).usage;
            if (usage.internal_faces.value_or(total.internal_faces) != total.internal_faces ||
                usage.face_span.value_or(total.face_span) != total.face_span) {
                return fmt::format("rank {} has as many cells as in the run, but other faces",
                                   rank);
            }
        }
        return std::ranges::all_of(cells, [](double count) { return std::isnan(count); })
                   ? "the capture has lost the step that this mesh is from"
                   : "";
    }

    const view::Run& run_;
    const Sources& sources_;
    const std::vector<Shape>& shapes_;
    std::size_t last_step_;
};

}  // namespace

Recorded recorded_of(const view::Run& run) {
    const auto& profile = run.diagnosis().profile;
    const auto start = time_of(analysis::fact(profile.run, "start_time").value_or(""));
    if (!start) {
        throw MeshError(profile.path +
                        ": it tells nothing of a mesh. Record the solver with the function object "
                        "foamScope, not with `foamscope run`.");
    }
    if (run.times().empty()) {
        throw MeshError(profile.path + ": it has no time step yet. Press Reload once it has.");
    }
    return {profile.path, run.rank_count(), *start};
}

Match match(const view::Run& run, const Sources& sources, const std::vector<Shape>& shapes) {
    return Matcher(run, sources, shapes).match();
}

}  // namespace foamscope::mesh
