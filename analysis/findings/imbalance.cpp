#include "analysis/findings/imbalance.h"

#include <cmath>
#include <span>

namespace foamscope::analysis::rules {
namespace {

using format::ScopeKind;

// The rank that is furthest above the mean, summed over the periods.
std::size_t most_often_top(const Balance& balance, Spread Period::*spread, std::size_t otherwise) {
    std::vector<double> leads(balance.ranks.size());
    for (const auto& period : balance.periods) {
        leads[(period.*spread).top] += (period.*spread).excess();
    }
    const auto lead = spread_of(leads, std::identity{});
    return lead.most > 0 ? lead.top : otherwise;
}

// The time that equal shares of cells would save, if all cells cost the same.
Imbalance by_cells(const Review& review) {
    const auto& balance = review.balance;
    Imbalance found;
    const bool refines = contains(text_of(review.section("mesh"), "type"), "Refine");
    found.cause = balance.cells_change || refines ? Cause::refinement : Cause::cells;
    found.busiest = most_often_top(balance, &Period::cells, balance.cells.top);
    double uneven_s = 0;
    double all_s = 0;
    for (const auto& period : balance.periods) {
        uneven_s += period.work.mean() * period.cells.unevenness();
        all_s += period.work.mean();
    }
    const double unevenness = all_s > 0 ? uneven_s / all_s : balance.cells.unevenness();
    found.loss_s = unevenness * (balance.work.mean() - balance.busy_in(ScopeKind::cloud).mean());
    // Ranks that are busy with parcels or chemistry may have been given fewer cells on purpose.
    const auto chemistry = spread_of(
        balance.ranks, [&](const RankWork& rank) { return chemistry_time(review.profile, rank); });
    if (balance.busy_in(ScopeKind::cloud).mean() + chemistry.mean() > balance.work.mean() / 10) {
        found.loss_s = std::clamp(balance.ranks[found.busiest].work_s - balance.work.mean(), 0.0,
                                  std::max(found.loss_s, 0.0));
    }
    const auto last = spread_of(balance.ranks, [](const RankWork& rank) {
        return static_cast<double>(rank.rank->usage.cells.value_or(0));
    });
    found.evidence =
        fmt::format("Rank {} {} {} cells, against a mean of {}.", balance.ranks[last.top].number,
                    balance.cells_change ? "ended with" : "has", whole_number(last.most),
                    whole_number(last.mean()));
    return found;
}

// A cloud that wanders can leave every rank with the same total, so its counts are asked too.
Imbalance by_parcels(const Balance& balance) {
    const auto clouds = balance.busy_in(ScopeKind::cloud);
    double spare = 0;
    double all = 0;
    for (const auto& period : balance.periods) {
        spare += period.parcels.excess();
        all += period.parcels.mean();
    }
    Imbalance found;
    found.cause = Cause::parcels;
    found.busiest = clouds.top;
    found.loss_s = std::max(clouds.excess(), clouds.mean() * ratio(spare, all));
    found.weight = ratio(clouds.mean(), balance.work.mean() - clouds.mean());
    found.evidence = fmt::format(
        "Clouds took {} on rank {}, against a mean of {}; the fullest rank held {:.1f} times its "
        "share of the parcels.",
        duration(clouds.most), balance.ranks[clouds.top].number, duration(clouds.mean()),
        1 + ratio(spare, all));
    return found;
}

// What a rank has beyond its share. Its time in the linear solvers shows how large and how slow it
// is. Samples are noisy, so the clock must agree.
Imbalance by_chemistry(const Review& review) {
    const auto& balance = review.balance;
    const auto sampled = spread_of(
        balance.ranks, [&](const RankWork& rank) { return chemistry_time(review.profile, rank); });
    const double solver_s = balance.ranks[sampled.top].in(ScopeKind::linear_solver).compute_s;
    const double by_size_s =
        sampled.mean() *
        std::max(ratio(solver_s, balance.busy_in(ScopeKind::linear_solver).mean()), 1.0);
    Imbalance found;
    found.cause = Cause::chemistry;
    found.busiest = sampled.top;
    found.loss_s =
        std::clamp(sampled.most - by_size_s, 0.0, balance.busy_in(ScopeKind::other).excess());
    found.weight = ratio(sampled.mean(), balance.work.mean() - sampled.mean());
    found.evidence = fmt::format(
        "By the samples, chemistry took {} on rank {}, against a mean of {}.",
        duration(sampled.most), balance.ranks[sampled.top].number, duration(sampled.mean()));
    return found;
}

// A sliding interface lies on a few ranks, whatever their cells.
Imbalance by_mesh_motion(const Balance& balance) {
    const auto ami = balance.busy_in(ScopeKind::ami);
    Imbalance found;
    found.cause = Cause::mesh_motion;
    found.busiest = ami.top;
    found.loss_s = ami.excess();
    found.evidence =
        fmt::format("AMI took {} on rank {}, against a mean of {}.", duration(ami.most),
                    balance.ranks[ami.top].number, duration(ami.mean()));
    return found;
}

double typical_share(std::span<const Period> periods, Cause cause) {
    return median_of(periods, [&](const Period& period) {
        return cause == Cause::cells || cause == Cause::refinement
                   ? ratio(period.cells.excess(), period.cells.most)
                   : period.work.excess() / period.wall_s;
    });
}

// Counts of cells are free of noise, so they are used where they are the cause.
std::string_view trend_of(const Balance& balance, const Imbalance& found) {
    const std::span periods(balance.periods);
    const auto third = periods.size() / 3;
    const double early = typical_share(periods.first(third), found.cause);
    const double late = typical_share(periods.last(third), found.cause);
    const auto spread = found.cause == Cause::parcels      ? &Period::parcels
                        : found.cause <= Cause::refinement ? &Period::cells
                                                           : &Period::work;
    // The one rank that leads most, against whichever leads at the time.
    const auto& rank = balance.ranks[most_often_top(balance, spread, 0)];
    double own = 0;
    double any = 0;
    for (const auto& period : periods) {
        const auto& cell = rank.rank->grid[period.column];
        const double value = spread == &Period::parcels ? cell.parcels
                             : spread == &Period::cells ? cell.cells
                                                        : period.work_of(rank);
        own += value - (period.*spread).mean();
        any += (period.*spread).excess();
    }
    if (own < any / 2) {
        return "moving";
    }
    return third >= 2 && late > early + 0.05 && late > 1.3 * early ? "growing" : "steady";
}

// The most that the clock allows: uneven periods or uneven phases, and no more than was waited.
double measured_loss(const Balance& balance) {
    const double by_period_s =
        spread_of(balance.periods, [](const Period& period) { return period.work.excess(); }).sum;
    double by_phase_s = 0;
    for (const auto phase : {ScopeKind::other, ScopeKind::equation, ScopeKind::linear_solver,
                             ScopeKind::mesh_update, ScopeKind::cloud, ScopeKind::ami}) {
        by_phase_s += balance.busy_in(phase).excess();
    }
    const auto mpi = spread_of(balance.ranks, [](const RankWork& rank) {
        return rank.rank->usage.time.mpi_s * rank.scale;
    });
    const double loss_s = std::max({balance.work.excess(), by_period_s, by_phase_s});
    return balance.periods.empty() ? loss_s : std::min(loss_s, mpi.mean());
}

// What the clock shows in a typical period: jitter comes and goes, uneven work stays. Among many
// ranks some rank is always late, so that share is taken off by following the leader one period on.
double lasting_loss(const Review& review) {
    const auto& balance = review.balance;
    const auto& periods = balance.periods;
    if (periods.size() < 2) {
        return balance.work.excess();
    }
    std::vector<double> shares;
    for (std::size_t index = 1; index < periods.size(); ++index) {
        const auto& period = periods[index];
        const auto& leader = balance.ranks[periods[index - 1].work.top];
        shares.push_back((period.work_of(leader) - period.work.mean()) / period.wall_s);
    }
    return std::max(median(std::move(shares)), 0.0) * review.wall_s;
}

}  // namespace

double chemistry_time(const Profile& profile, const RankWork& rank) {
    const auto components = profile.hotspots.component_s.find(rank.number);
    if (components == profile.hotspots.component_s.end()) {
        return 0;
    }
    const auto chemistry = components->second.find("chemistry");
    return chemistry == components->second.end() ? 0 : chemistry->second * rank.scale;
}

Imbalance imbalance_of(const Review& review) {
    const auto& balance = review.balance;
    std::vector causes{by_cells(review), by_parcels(balance), by_chemistry(review),
                       by_mesh_motion(balance)};
    const double explained_s =
        spread_of(causes, [](const Imbalance& each) { return each.loss_s; }).sum;
    auto found = *std::ranges::max_element(causes, {}, &Imbalance::loss_s);
    found.loss_s = std::min(explained_s, measured_loss(balance));

    // On slow or shared cores, a rank's time says nothing of its work.
    const bool trusts_clock =
        review.found("oversubscribed") == nullptr && review.found("slow-rank") == nullptr;
    const double lasting_s = trusts_clock ? lasting_loss(review) : 0;
    if (explained_s < lasting_s / 3) {
        found = {};
        found.busiest = most_often_top(balance, &Period::work, balance.work.top);
        found.evidence = balance.cells.sum > 0 ? "Cells and parcels do not account for it." : "";
        found.loss_s = lasting_s;
    } else {
        // A larger part also fits the caches less well, so it costs more than its size says.
        found.loss_s = std::max(found.loss_s, std::min(lasting_s, 1.5 * explained_s));
    }
    found.trend = trend_of(balance, found);
    return found;
}

}  // namespace foamscope::analysis::rules
