#include "analysis/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/record_view.h"

namespace foamscope::analysis {
namespace {

// Each rank's usage over one and the same span, as near as the capture allows.
std::vector<Usage> comparable_usages(const Profile& profile, double wall_s) {
    if (profile.shared_steps) {
        return *profile.shared_steps;
    }
    std::vector<Usage> usages;
    for (const auto& [number, rank] : profile.ranks) {
        auto& usage = usages.emplace_back(rank.usage);
        if (!profile.complete) {
            usage.time = usage.time / (usage.wall_s / wall_s);
            usage.wall_s = wall_s;
        }
    }
    return usages;
}

std::optional<Efficiency> efficiency_of(const std::vector<Usage>& usages, const Profile& profile) {
    double sum = 0;
    double busiest = 0;
    double wall_s = 0;
    for (const auto& usage : usages) {
        const double useful = std::max(usage.wall_s - usage.time.mpi_s, 0.0);
        sum += useful;
        busiest = std::max(busiest, useful);
        wall_s = std::max(wall_s, usage.wall_s);
    }
    // One rank out of several would always look perfectly balanced.
    if (busiest == 0 || (usages.size() == 1 && profile.rank_count > 1)) {
        return std::nullopt;
    }
    const double mean = std::min(sum / static_cast<double>(usages.size()), busiest);
    const bool is_part = !profile.complete || usages.size() < profile.rank_count;
    return Efficiency{mean / wall_s, mean / busiest, busiest / wall_s, is_part};
}

// A sum that lacks a rank would look like a smaller mesh.
std::optional<std::uint64_t> sum_over_all_ranks(const Profile& profile,
                                                std::optional<std::uint64_t> Usage::*size) {
    std::uint64_t sum = 0;
    std::uint32_t ranks = 0;
    for (const auto& [number, rank] : profile.ranks) {
        sum += (rank.usage.*size).value_or(0);
        ranks += (rank.usage.*size).has_value() ? 1U : 0U;
    }
    return ranks == selected_ranks(profile.selection, profile.rank_count) ? std::optional(sum)
                                                                          : std::nullopt;
}

std::map<format::Equation, Solves> equations_over_ranks(const Profile& profile) {
    std::map<format::Equation, Solves> merged;
    const auto ranks = static_cast<double>(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        for (const auto& [equation, solves] : rank.equations) {
            auto& all = merged[equation];
            const double time_s = all.time_s + solves.time_s / ranks;
            const double mpi_s = all.mpi_s + solves.mpi_s / ranks;
            // After a crash, the rank that got furthest has the most to tell.
            if (solves.solves > all.solves) {
                all = solves;
            }
            all.time_s = time_s;
            all.mpi_s = mpi_s;
        }
    }
    return merged;
}

EquationRow row_of(const std::string& field, std::vector<EquationPart> parts) {
    EquationRow row{field, {}, {}, std::move(parts)};
    std::set<std::string> solvers;
    for (const auto& part : row.parts) {
        append(row.solves, part.solves);
        solvers.insert(part.equation.solver);
    }
    row.solver = fmt::format("{}", fmt::join(solvers, ", "));
    if (row.parts.size() > 1) {
        row.solves.initial_residual = row.solves.final_residual = std::nullopt;
    }
    return row;
}

}  // namespace

Overview overview_of(const Profile& profile) {
    Overview overview;
    if (profile.ranks.empty()) {
        return overview;
    }
    Times sum;
    std::uint64_t steps = 0;
    double wall_s = 0;
    for (const auto& [number, rank] : profile.ranks) {
        sum += rank.usage.time;
        steps = std::max(steps, rank.steps);
        wall_s = std::max(wall_s, rank.usage.wall_s);
        overview.startup_s = std::max(overview.startup_s, rank.startup_s);
    }
    if (steps > 0 || fact(profile.run, "monitor") == "function object") {
        overview.steps = steps;
    }
    overview.cells = sum_over_all_ranks(profile, &Usage::cells);
    overview.parcels = sum_over_all_ranks(profile, &Usage::parcels);
    overview.wall_s = wall_s;
    overview.time = sum / static_cast<double>(profile.ranks.size());
    overview.efficiency = efficiency_of(comparable_usages(profile, wall_s), profile);
    return overview;
}

std::vector<EquationRow> equations_of(const Profile& profile) {
    return equations_of(equations_over_ranks(profile));
}

std::vector<EquationRow> equations_of(const std::map<format::Equation, Solves>& equations) {
    std::map<std::string, std::vector<EquationPart>> by_field;
    for (const auto& [equation, solves] : equations) {
        by_field[equation.field].push_back({equation, solves});
    }
    std::vector<EquationRow> rows;
    rows.reserve(by_field.size());
    for (auto& [field, parts] : by_field) {
        rows.push_back(row_of(field, std::move(parts)));
    }
    std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
        return a.solves.time_s > b.solves.time_s;
    });
    return rows;
}

std::vector<std::pair<std::string, CallSums>> calls_of(const Profile& profile) {
    std::vector<std::pair<std::string, CallSums>> calls(profile.calls.begin(), profile.calls.end());
    std::stable_sort(calls.begin(), calls.end(), [](const auto& a, const auto& b) {
        return a.second.time_s > b.second.time_s;
    });
    return calls;
}

std::map<std::uint32_t, std::uint32_t> ranks_by_world_rank(const Profile& profile) {
    std::map<std::uint32_t, std::uint32_t> ranks;
    bool is_whole_world = true;
    for (const auto& [number, rank] : profile.traced_ranks) {
        ranks.emplace(rank.world_rank, number);
        is_whole_world &= rank.world_rank == number;
    }
    for (std::uint32_t lost = 0; is_whole_world && lost < profile.rank_count; ++lost) {
        ranks.emplace(lost, lost);
    }
    return ranks;
}

}  // namespace foamscope::analysis
