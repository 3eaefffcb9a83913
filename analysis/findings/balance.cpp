#include "analysis/findings/balance.h"

namespace foamscope::analysis::rules {
namespace {

using format::ScopeKind;

constexpr auto function_phase = static_cast<std::size_t>(ScopeKind::function_object);

std::vector<ScopeKind> phases_of_scopes(const Profile& profile) {
    std::vector<ScopeKind> phases(profile.scopes.size(), ScopeKind::other);
    for (std::size_t index = 1; index < phases.size(); ++index) {
        const auto& scope = profile.scopes[index].scope;
        phases[index] = phase_of(scope.kind, phases[scope.parent]);
    }
    return phases;
}

RankWork work_of(std::uint32_t number, const Rank& rank, const std::vector<ScopeKind>& phases,
                 double scale) {
    RankWork work;
    work.number = number;
    work.rank = &rank;
    work.scale = scale;
    for (std::size_t scope = 0; scope < std::min(rank.scopes.size(), phases.size()); ++scope) {
        work.phases[static_cast<std::size_t>(phases[scope])] += rank.scopes[scope] / (1 / scale);
    }
    work.work_s =
        std::max(rank.usage.time.compute_s * scale - work.phases[function_phase].compute_s, 0.0);
    work.cells = static_cast<double>(rank.usage.cells.value_or(0));
    return work;
}

std::vector<Period> periods_of(const Profile& profile) {
    double functions_s = 0;
    for (const auto& step : profile.series) {
        functions_s += step.phase_s[function_phase];
    }
    auto columns = profile.grid_columns.size();
    for (const auto& [number, rank] : profile.ranks) {
        columns = std::min(columns, rank.grid.size());
    }
    std::vector<Period> periods;
    for (std::size_t column = 0; column < columns; ++column) {
        const auto [first, count] = profile.grid_columns[column];
        Period period;
        period.column = column;
        bool is_whole = true;
        for (auto index = first; index < std::min(first + count, profile.series.size()); ++index) {
            const auto& step = profile.series[index];
            is_whole &= step.ranks == profile.ranks.size();
            period.wall_s += step.wall_s;
            period.function_share += ratio(step.phase_s[function_phase], functions_s);
        }
        if (is_whole && period.wall_s > 0) {
            periods.push_back(period);
        }
    }
    return periods;
}

void add_to_periods(RankWork& rank, std::vector<Period>& periods) {
    double cell_seconds = 0;
    double wall_s = 0;
    for (auto& period : periods) {
        const auto& cell = rank.rank->grid[period.column];
        period.work.add(period.work_of(rank));
        period.mpi.add(cell.mpi_s);
        period.cells.add(cell.cells);
        period.parcels.add(cell.parcels);
        cell_seconds += cell.cells * period.wall_s;
        wall_s += period.wall_s;
    }
    if (cell_seconds > 0) {
        rank.cells = cell_seconds / wall_s;
    }
}

}  // namespace

Times RankWork::time_in(const std::vector<std::size_t>& scopes) const {
    Times sum;
    for (auto at = scopes.begin(); at != scopes.end() && *at < rank->scopes.size(); ++at) {
        sum += rank->scopes[*at];
    }
    return sum / (1 / scale);
}

double Period::work_of(const RankWork& rank) const {
    const double functions_s = rank.phases[function_phase].compute_s * function_share;
    return std::max(rank.rank->grid[column].compute_s - functions_s, 0.0);
}

Spread Balance::busy_in(ScopeKind phase) const {
    return spread_of(ranks, [&](const RankWork& rank) {
        return rank.in(phase).compute_s + rank.in(phase).io_s;
    });
}

double Balance::length_of(ScopeKind phase) const {
    return busy_in(phase).most +
           spread_of(ranks, [&](const RankWork& rank) { return rank.in(phase).mpi_s; }).least;
}

Balance balance_of(const Profile& profile, double wall_s, bool has_steps) {
    Balance balance;
    if (has_steps) {
        balance.periods = periods_of(profile);
    }
    const auto phases = phases_of_scopes(profile);
    for (const auto& [number, rank] : profile.ranks) {
        const bool is_cut = !profile.complete && rank.usage.wall_s > 0;
        auto& work = balance.ranks.emplace_back(
            work_of(number, rank, phases, is_cut ? wall_s / rank.usage.wall_s : 1));
        add_to_periods(work, balance.periods);
        balance.work.add(work.work_s);
        balance.cells.add(work.cells);
    }
    const auto totals =
        spread_of(balance.periods, [](const Period& period) { return period.cells.sum; });
    balance.cells_change = totals.most > 1.01 * totals.least;
    return balance;
}

}  // namespace foamscope::analysis::rules
