#include "analysis/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "analysis/render/words.h"

namespace foamscope::analysis::compare {
namespace {

std::vector<const Run*> runs_of(std::span<const Side> sides) {
    std::vector<const Run*> runs;
    for (const auto& side : sides) {
        for (const auto& run : side.runs) {
            runs.push_back(&run);
        }
    }
    return runs;
}

bool is_same_capture(const Run& one, const Run& other) {
    return one.profile.run_id == other.profile.run_id && one.whole == other.whole;
}

void check_repeats(const Side& side) {
    for (const auto& run : side.runs) {
        if (run.profile.rank_count != side.ranks()) {
            throw std::runtime_error(fmt::format(
                "{} has {} and {} has {}, so they are not repeats of one set-up", side.runs[0].name,
                counted(side.ranks(), "rank"), run.name, run.profile.rank_count));
        }
        for (const auto* earlier = side.runs.data(); earlier != &run; ++earlier) {
            if (is_same_capture(*earlier, run)) {
                throw std::runtime_error(
                    fmt::format("{} and {} are the same capture; a repeat must be a run of its own",
                                earlier->name, run.name));
            }
        }
    }
}

// A run that crashed must not pass a check, nor count as quick because it ended early.
void check_complete(const Run& run, const Options& options, Basis basis) {
    if (!run.profile.complete && run.profile.selection.has_all_steps() &&
        (options.limit || basis == Basis::run)) {
        throw std::runtime_error(fmt::format(
            "{}: the capture is incomplete ({}); choose the part to compare with --steps or --time",
            run.name, fmt::join(run.profile.problems, "; ")));
    }
}

void align_sides(Comparison& comparison, const Options& options, bool is_scaling) {
    const auto runs = runs_of(comparison.sides);
    auto basis = options.basis;
    // A finer mesh takes shorter time steps, which is no fault of the ranks.
    if (!basis && is_scaling && !runs[0]->steps.empty() &&
        options.scaling.value_or(scaling_kind_of(comparison.sides)) != ScalingKind::strong) {
        basis = Basis::step;
    }
    auto aligned = align(runs, basis);
    comparison.basis = aligned.basis;
    comparison.pieces = std::move(aligned.pieces);
    auto series = aligned.runs.begin();
    for (auto& side : comparison.sides) {
        for (const auto& run : side.runs) {
            check_complete(run, options, comparison.basis);
            if (sum_of(series->at(wall_time)) <= 0) {
                throw std::runtime_error(run.name + ": the steps to compare took no time");
            }
            side.aligned.push_back(std::move(*series++));
        }
    }
}

void add_warnings(std::vector<std::string>& warnings, const Side& side, const Side& baseline) {
    for (std::size_t index = 0; index < side.runs.size(); ++index) {
        const auto& run = side.runs[index];
        for (const auto& problem : run.profile.problems) {
            warnings.push_back(fmt::format("{}: {}.", run.name, problem));
        }

        if (const double lost = lost_share_of(run); lost > usual_noise) {
            warnings.push_back(
                fmt::format("{}: a rank waited for a processor for {} of its time; the machine was "
                            "busy, or ranks shared cores.",
                            run.name, whole_percent(lost, 1)));
        }
        const double compared = sum_of(side.aligned[index].at(wall_time));
        if (const double whole = run.whole.at(wall_time)[0]; compared < 0.95 * whole) {
            warnings.push_back(fmt::format(
                "{}: only {} of its {} is compared, the part that all runs have. If they reached "
                "the same result, use --per run.",
                run.name, whole_percent(compared, whole), duration(whole)));
        }
    }
    std::vector<std::string> names;
    for (const auto& setting : changed_settings(runs_of({&side, 1}))) {
        names.push_back(setting.name);
    }
    if (!names.empty()) {
        warnings.push_back(fmt::format("The runs of {} count as repeats, but differ in {}.",
                                       side.label, listed(names)));
    }
    if (&side != &baseline && is_same_capture(side.runs[0], baseline.runs[0])) {
        warnings.push_back(
            fmt::format("{} and {} are the same capture. A case stands for its newest; name an "
                        "older one's directory.",
                        baseline.label, side.label));
    }
}

// A to Z, AA to AZ, and so on.
std::string letters_of(std::size_t index) {
    return (index < 26 ? "" : letters_of(index / 26 - 1)) + static_cast<char>('A' + index % 26);
}

}  // namespace

bool Comparison::fails() const {
    return limit && std::any_of(differences.begin(), differences.end(),
                                [&](const Difference& one) { return one.exceeds(*limit); });
}

std::vector<std::vector<Run>> sides_of(std::vector<Run> runs) {
    const bool by_ranks = runs.size() > 2 && std::any_of(runs.begin(), runs.end(), [&](auto& run) {
                              return run.profile.rank_count != runs[0].profile.rank_count;
                          });
    std::map<std::size_t, std::vector<Run>> groups;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        auto& group = groups[by_ranks ? runs[index].profile.rank_count : index];
        group.push_back(std::move(runs[index]));
    }
    std::vector<std::vector<Run>> sides;
    sides.reserve(groups.size());
    for (auto& [key, group] : groups) {
        sides.push_back(std::move(group));
    }
    return sides;
}

Comparison compare_sides(std::vector<std::vector<Run>> sides, const Options& options,
                         const Progress& progress) {
    Comparison comparison;
    comparison.limit = options.limit;
    const bool is_scaling = sides[0][0].profile.rank_count != sides[1][0].profile.rank_count;
    if (options.scaling && !is_scaling) {
        throw std::runtime_error("--scaling needs runs on different numbers of ranks");
    }
    std::vector<const Run*> firsts;
    for (auto& runs : sides) {
        auto label = is_scaling && sides.size() > 2 ? counted(runs[0].profile.rank_count, "rank")
                                                    : letters_of(firsts.size());
        comparison.sides.push_back({std::move(label), std::move(runs)});
        check_repeats(comparison.sides.back());
        firsts.push_back(comparison.sides.back().runs.data());
    }
    align_sides(comparison, options, is_scaling);
    comparison.settings = changed_settings(firsts);
    if (is_scaling) {
        comparison.scaling = scaling_of(comparison.sides, options.scaling, progress);
    }
    const auto& baseline = comparison.sides[0];
    for (const auto& side : comparison.sides) {
        if (&side != &baseline) {
            comparison.differences.push_back(difference_of(baseline, side, options.noise));
        }
        add_warnings(comparison.warnings, side, baseline);
    }
    std::vector<std::string> generated;
    for (const auto* run : runs_of(comparison.sides)) {
        if (run->profile.run.contains("generated")) {
            generated.push_back(run->name);
        }
    }
    if (!generated.empty()) {
        comparison.warnings.push_back("Generated, not measured: " + listed(generated) + ".");
    }
    return comparison;
}

}  // namespace foamscope::analysis::compare
