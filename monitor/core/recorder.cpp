#include "monitor/core/recorder.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "monitor/core/io_hooks.h"

namespace foamscope::monitor {

using format::Metric;

static_assert(intercept::size_buckets == format::size_buckets);
static_assert(std::ranges::equal(collectives::all_backends, format::backend_names, {},
                                 [](auto backend) { return name_of(backend); }));

Recorder::Recorder(const Trees* trees)
    : begin_ns_(intercept::monotonic_ns()),
      begin_(Reading::now()),
      scope_tree_(begin_),
      trees_(trees),
      served_(trees != nullptr ? trees->served() : Served{}) {
    take_written_bytes();
}

Recorder::EquationSums& Recorder::sums_of(const Solve& solve) {
    auto& known = tables_.equations;
    for (std::size_t index = 0; index < known.size(); ++index) {
        if (known[index].field == solve.field && known[index].region == solve.region &&
            known[index].solver == solve.solver) {
            return equations_[index];
        }
    }
    if (known.size() <= max_equations) {
        known.push_back(known.size() == max_equations
                            ? format::Equation{"", "(others)", ""}
                            : format::Equation{std::string(solve.region), std::string(solve.field),
                                               std::string(solve.solver)});
        equations_.emplace_back();
    }
    return equations_.back();
}

void Recorder::add(const Solve& solve) {
    auto& sums = sums_of(solve);
    if (sums.solves++ == 0) {
        sums.initial_residual = solve.initial_residual;
    }
    sums.final_residual = solve.final_residual;
    sums.iterations += solve.iterations;
    sums.limit_hits += solve.hit_limit ? 1 : 0;
    sums.ticks += solve.ticks;
    sums.mpi_ticks += solve.mpi_ticks;
}

bool Recorder::span_has_solves() const {
    return std::any_of(equations_.begin(), equations_.end(),
                       [](const EquationSums& sums) { return sums.solves > 0; });
}

// Each span is its own calibration of the tick, so none is needed beforehand.
std::uint64_t Recorder::to_ns(std::uint64_t ticks) const {
    return span_ticks_ == 0
               ? 0
               : static_cast<std::uint64_t>(__uint128_t{ticks} * span_ns_ / span_ticks_);
}

void Recorder::put(Metric metric, std::size_t subject, std::uint64_t value, std::size_t bucket) {
    if (value != 0) {
        cells_.push_back(
            {{metric, static_cast<std::uint32_t>(subject), static_cast<std::uint32_t>(bucket)},
             value});
    }
}

void Recorder::drain_scopes(const Reading& now) {
    const auto& scopes = scope_tree_.scopes();
    tables_.scopes.insert(tables_.scopes.end(), scopes.begin() + std::ssize(tables_.scopes),
                          scopes.end());
    scope_tree_.drain(now, [this](std::uint32_t scope, const SelfCost& cost) {
        put(Metric::scope_entries, scope, cost.entries);
        put(Metric::scope_compute_ns, scope, to_ns(cost.compute_ticks));
        put(Metric::scope_mpi_ns, scope, to_ns(cost.mpi_ticks));
        put(Metric::scope_io_ns, scope, to_ns(cost.io_ticks));
        put(Metric::scope_mpi_calls, scope, cost.mpi_calls);
    });
}

void Recorder::drain_equations() {
    for (std::size_t index = 0; index < equations_.size(); ++index) {
        const auto sums = std::exchange(equations_[index], {});
        put(Metric::equation_solves, index, sums.solves);
        put(Metric::equation_iterations, index, sums.iterations);
        put(Metric::equation_limit_hits, index, sums.limit_hits);
        put(Metric::equation_ns, index, to_ns(sums.ticks));
        put(Metric::equation_mpi_ns, index, to_ns(sums.mpi_ticks));
        put(Metric::equation_initial_residual, index, format::pack_residual(sums.initial_residual));
        put(Metric::equation_final_residual, index, format::pack_residual(sums.final_residual));
    }
}

std::size_t Recorder::subject_of_call(std::size_t call) {
    if (call_numbers_[call] == 0) {
        tables_.calls.emplace_back(intercept::call_names[call]);
        call_numbers_[call] = tables_.calls.size();
    }
    return call_numbers_[call] - 1;
}

void Recorder::drain_served() {
    const auto before = std::exchange(served_, trees_->served());
    for (std::size_t call = 0; call < served_.size(); ++call) {
        for (std::size_t backend = 0; backend < served_[call].size(); ++backend) {
            const auto& now = served_[call][backend];
            if (const auto& then = before[call][backend]; now.calls != then.calls) {
                const auto subject = subject_of_call(index_of(wrapped_collectives[call]));
                put(Metric::call_served, subject, now.calls - then.calls, backend);
                put(Metric::call_served_ns, subject, to_ns(now.ticks - then.ticks), backend);
            }
        }
    }
}

void Recorder::drain_traffic(intercept::Traffic& traffic, auto take) {
    for (std::size_t call = 0; call < intercept::call_count; ++call) {
        auto& counters = traffic.calls[call];
        const auto calls = take(counters.calls);
        if (take(counters.messages) == 0 && calls == 0) {
            continue;
        }
        const auto subject = subject_of_call(call);
        put(Metric::call_count, subject, calls);
        put(Metric::call_bytes, subject, take(counters.bytes));
        put(Metric::call_ns, subject, to_ns(take(counters.ticks)));
        for (std::size_t bucket = 0; bucket < counters.sizes.size(); ++bucket) {
            put(Metric::call_sizes, subject, take(counters.sizes[bucket]), bucket);
        }
    }
    for (std::size_t peer = 0; peer < traffic.peers.size(); ++peer) {
        put(Metric::peer_messages, peer, take(traffic.peers[peer].messages));
        put(Metric::peer_bytes, peer, take(traffic.peers[peer].bytes));
    }
}

std::span<const format::Cell> Recorder::close(format::RecordKind kind,
                                              std::span<const format::Cell> gauges) {
    const auto now_ns = intercept::monotonic_ns();
    auto now = Reading::now();
    now.ticks = std::max(now.ticks, begin_.ticks);
    span_ns_ = now_ns - std::exchange(begin_ns_, now_ns);
    span_ticks_ = now.ticks - std::exchange(begin_, now).ticks;

    cells_.assign(gauges.begin(), gauges.end());
    put(Metric::record_kind, 0, static_cast<std::uint64_t>(kind));
    cells_.push_back({{Metric::wall_ns}, span_ns_});
    put(Metric::resident_bytes, 0, resident_memory_.bytes());
    put(Metric::written_bytes, 0, take_written_bytes());
    drain_scopes(now);
    drain_equations();
    using intercept::tally;
    drain_traffic(tally.own, [](std::uint64_t& counter) { return std::exchange(counter, 0); });
    if (tally.shared_used.exchange(false, std::memory_order_acquire)) {
        drain_traffic(tally.shared,
                      [](std::uint64_t& counter) { return std::atomic_ref(counter).exchange(0); });
    }
    if (trees_ != nullptr) {
        drain_served();
    }
    return cells_;
}

}  // namespace foamscope::monitor
