// Linear solvers that wait for memory, so that further ranks on a host add nothing.
#include <cmath>

#include "analysis/calibration.h"
#include "analysis/findings/decomposition.h"
#include "analysis/findings/rules.h"
#include "analysis/solver_work.h"

namespace foamscope::analysis::rules {
namespace {

// Indirect addressing does not reach the rate of a plain stream.
constexpr double limit_share = 0.7;
// Ranks that reach this share of the bandwidth are as good as all of them.
constexpr double enough_share = 0.9;

// Of one rank, as a mean.
double solver_traffic(const Review& review, double cells, double faces) {
    double bytes = 0;
    for (const auto& [equation, solves] : review.balance.ranks.front().rank->equations) {
        bytes += (static_cast<double>(solves.iterations) +
                  iterations_to_start * static_cast<double>(solves.solves)) *
                 iteration_bytes(solver_kind(equation.solver), faces);
    }
    return bytes * cells * review.balance.ranks.front().scale;
}

std::uint64_t ranks_that_fill(const Calibration& machine, std::uint64_t ranks) {
    const double wanted = enough_share * machine.bandwidth(static_cast<double>(ranks));
    std::uint64_t enough = 1;
    while (machine.bandwidth(static_cast<double>(enough)) < wanted) {
        ++enough;
    }
    return enough;
}

void report_limit(Review& review, const Calibration& machine, std::uint64_t ranks,
                  std::string evidence) {
    const auto enough = ranks_that_fill(machine, ranks);
    const double solver_s = review.balance.busy_in(format::ScopeKind::linear_solver).mean();
    const double then_s = solver_s * ratio(machine.bandwidth(static_cast<double>(ranks)),
                                           machine.bandwidth(static_cast<double>(enough))) +
                          (review.wall_s - solver_s) * ratio(ranks, enough);
    const auto total = std::max<std::uint64_t>(review.profile.rank_count * enough / ranks, 1);
    Proposal proposal("memory-bandwidth", everyone, Reach::everything);
    proposal.details = {{"ranks_per_host", std::to_string(enough)}, {"gain", "core-time"}};
    proposal.title = "The cores are waiting for the computer's memory.";
    proposal.action = enough < ranks ? fmt::format(
                                           "Use {} of each computer in place of {} to cost less, "
                                           "or more computers to go faster.",
                                           counted(enough, "core"), count(ranks))
                                     : "To go faster, use more computers, not more cores of each.";
    proposal.evidence = std::move(evidence);
    proposal.advice = fmt::format(
        "More ranks on a host will not speed up the linear solvers: {} of this bandwidth takes "
        "only {}. Add hosts instead; `foamscope predict` with `--machine` and `--ranks-per-host "
        "{}` says how many.",
        share(enough_share, 1), counted(enough, "rank"), enough);
    if (enough < ranks && total > 1) {
        proposal.change = even_decomposition(total);
        proposal.advice +=
            fmt::format(" To save cores, run {} on each host, spread over its memory nodes. {}. {}",
                        count(enough), append_to(proposal.change.where, proposal.change.text),
                        decompose_again(review));
    }
    proposal.gain_s = review.wall_s - then_s * ratio(enough, ranks);
    proposal.basis = fmt::format(
        "Core time saved with {} on each host, divided by the present cores: the run itself would "
        "take about {}, if all but the linear solvers slows in proportion.",
        counted(enough, "rank"), duration(then_s));
    proposal.at_least = Severity::low;
    review.add(std::move(proposal));
}

}  // namespace

void memory_bandwidth(Review& review, const Calibration& machine) {
    const auto not_so = [&](const std::string& reason) {
        review.rule_out("memory-bandwidth", everyone, reason);
    };
    const double cells = review.balance.cells.mean();
    const double solver_s = review.balance.busy_in(format::ScopeKind::linear_solver).mean();
    const auto fullest = std::ranges::max_element(
        review.hosts, {}, [](const HostUse& host) { return host.ranks.size(); });
    if (cells < 1 || solver_s <= 0 || fullest == review.hosts.end()) {
        return not_so("Memory bandwidth was not judged: the capture has no linear solves.");
    }
    if (review.profile.ranks.size() < review.profile.rank_count) {
        return not_so("Memory bandwidth was not judged: that takes all the ranks.");
    }
    const auto ranks = fullest->ranks.size();
    const auto sharing = static_cast<double>(ranks);
    const double faces = faces_per_cell(review.profile);
    const double data = sharing * cells * matrix_bytes(faces);
    const double missed =
        machine.cache_bytes ? missed_share(data, static_cast<double>(*machine.cache_bytes)) : 1;
    if (missed < 1.0 / 3) {
        return not_so(fmt::format(
            "Memory bandwidth is not the limit: a host's part of the matrix, an estimated {}, fits "
            "its {} of cache.",
            byte_size(static_cast<std::uint64_t>(data)), byte_size(machine.cache_bytes)));
    }
    if (review.cores_were_shared()) {
        return not_so("Memory bandwidth was not judged: the ranks did not have their cores.");
    }
    const auto measured = machine.memory.back().ranks;
    if (measured < std::max<std::size_t>(ranks, 2)) {
        return not_so(fmt::format(
            "Memory bandwidth was not judged: {} goes up to {} on a host. Calibrate with more.",
            machine.origin, counted(measured, "rank")));
    }
    const double limit = machine.bandwidth(sharing);
    const double rate = sharing * missed * solver_traffic(review, cells, faces) / solver_s;
    // Over the next doubling if it was measured, or else over the last.
    const double more = std::min<double>(2 * sharing, measured);
    const double growth = machine.bandwidth(more) / machine.bandwidth(more / 2) - 1;
    const auto traffic = fmt::format(
        "By an estimate from cells, faces and iterations, the linear solvers of {} on a host move "
        "{:.1f} GB/s, of the {:.1f} GB/s that were measured.",
        counted(ranks, "rank"), rate / 1e9, limit / 1e9);
    const auto scaling = fmt::format(
        "From {} to {} on a host, the bandwidth changes by {:+.0f}%.", whole_number(more / 2),
        counted(static_cast<std::uint64_t>(more), "rank"), 100 * growth);
    if (growth > 0.3) {
        return not_so("Memory bandwidth still scales, so more ranks would help. " + scaling);
    }
    if (rate < limit_share * limit) {
        return not_so("Memory bandwidth is not the limit. " + traffic);
    }
    if (solver_s < 0.2 * review.wall_s) {
        return not_so(fmt::format("The linear solvers wait for memory, but take only {}.",
                                  review.cost(solver_s)));
    }
    report_limit(
        review, machine, ranks,
        fmt::format("{} {} They computed for {}.", traffic, scaling, review.cost(solver_s)));
}

}  // namespace foamscope::analysis::rules
