#include "monitor/probes/phase_counters.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "comm/untrapped.h"

namespace foamscope::monitor {
namespace {

constexpr const char* default_events = "cycles, instructions, cache misses, FLOPs";
// Both are in units of the quickest reading. Within a solver, a reading takes about five of them.
constexpr std::uint64_t least_distance = 100;
constexpr std::uint64_t time_to_pay = 10'000;

}  // namespace

PhaseCounters::PhaseCounters(const std::vector<std::string>& wanted,
                             const std::function<std::unique_ptr<EventSet>()>& open,
                             std::uint64_t (*now_ns)())
    : now_ns_(now_ns) {
    std::string no_events;
    try {
        events_ = open();
    } catch (const std::runtime_error& error) {
        no_events = error.what();
    }
    for (const auto& name : wanted) {
        note_missing(name, events_ ? add(name) : no_events);
    }
    if (wanted.empty() && events_) {
        add_defaults();
    } else if (wanted.empty()) {
        note_missing(default_events, no_events);
    }
    if (!names_.empty()) {
        measure_reading();
    }
}

std::string PhaseCounters::add(const std::string& name) {
    constexpr std::size_t max_name_size = 127;  // PAPI copies names into buffers of this size.
    if (std::find(names_.begin(), names_.end(), name) != names_.end()) {
        return {};
    }
    if (name.empty() || name.size() > max_name_size || name.find(',') != std::string::npos) {
        return "that is not the name of an event";
    }
    if (names_.size() == max_events) {
        return "at most " + std::to_string(max_events) + " events are counted";
    }
    auto cause = events_->add(name);
    if (cause.empty()) {
        names_.push_back(name);
    }
    return cause;
}

std::string PhaseCounters::add_first_of(format::EventChoices choices) {
    std::string first_cause;
    for (const auto name : choices) {
        auto refusal = add(std::string(name));
        if (refusal.empty()) {
            return {};
        }
        if (first_cause.empty() || first_cause == cause::unknown_processor) {
            first_cause = std::move(refusal);
        }
    }
    return first_cause;
}

// Software events join only if there are no others: beside them, each reading is a system call.
void PhaseCounters::add_defaults() {
    auto cause = add_first_of(format::cycle_events);
    if (cause.empty() && !last_event_moves()) {
        events_->remove(names_.back());
        names_.pop_back();
        cause = "this machine's counters stand still";
    }
    if (!cause.empty()) {
        note_missing(default_events, cause);
        // Not page faults: OpenFOAM has a thousand in a small step, and each would cost more.
        add("perf::TASK-CLOCK");
        return;
    }
    note_missing("instructions", add_first_of(format::instruction_events));
    note_missing("cache misses", add_first_of(format::cache_miss_events));
    note_missing("FLOPs", add_first_of(format::flop_events));
}

void PhaseCounters::note_missing(const std::string& what, const std::string& cause) {
    if (cause.empty()) {
        return;
    }
    missing_ += (missing_.empty() ? "" : ", ") + what;
    if (cause_.find(cause) == std::string::npos) {
        cause_ += (cause_.empty() ? "" : "; ") + cause;
    }
}

// Some virtual machines accept hardware events and count nothing.
bool PhaseCounters::last_event_moves() {
    Totals later{};
    return events_->read(totals_) && events_->read(later) &&
           later[names_.size() - 1] != totals_[names_.size() - 1];
}

void PhaseCounters::measure_reading() {
    reading_ns_ = UINT64_MAX;
    for (int attempt = 0; attempt < 8; ++attempt) {
        const auto begin_ns = now_ns_();
        events_->read(totals_);
        paid_at_ns_ = read_at_ns_ = entered_at_ns_ = now_ns_();
        reading_ns_ = std::min(reading_ns_, read_at_ns_ - begin_ns);
    }
}

void PhaseCounters::describe(format::Entries& facts) const {
    for (const auto& name : names_) {
        auto& list = facts["counters"];
        list += (list.empty() ? "" : ",") + name;
    }
    if (!missing_.empty()) {
        facts["counters_missing"] = missing_;
        facts["counters_cause"] = cause_;
    }
}

std::string PhaseCounters::shortfall() const {
    return missing_.empty() ? "" : missing_ + " (" + cause_ + ")";
}

// A rare phase, such as writing, might otherwise never be measured.
bool PhaseCounters::wants_reading(std::size_t phase) const {
    return reads_phases_ || phases_[phase].measured_ns == 0;
}

std::uint64_t PhaseCounters::book_time() noexcept {
    const auto now_ns = now_ns_();
    phases_[phase_].unread_ns += now_ns - std::exchange(entered_at_ns_, now_ns);
    return now_ns;
}

void PhaseCounters::divide(std::size_t event, std::uint64_t count, bool is_measured) noexcept {
    std::array<__uint128_t, format::phase_count> weights{};
    __uint128_t rest_of_weights = 0;
    for (std::size_t index = 0; index < phases_.size(); ++index) {
        const auto& phase = phases_[index];
        weights[index] = phase.unread_ns;
        if (!is_measured && phase.measured_ns > 0) {
            // In 1024ths of a count. An event that was never seen goes by time.
            weights[index] =
                (weights[index] * (phase.measured_counts[event] + 1) << 10U) / phase.measured_ns;
        }
        rest_of_weights += weights[index];
    }
    for (std::size_t index = 0; index < phases_.size() && rest_of_weights > 0; ++index) {
        if (weights[index] > 0) {
            const auto share = static_cast<std::uint64_t>(count * weights[index] / rest_of_weights);
            phases_[index].counts[event] += share;
            phases_[index].measured_counts[event] += is_measured ? share : 0;
            count -= share;
            rest_of_weights -= weights[index];
        }
    }
    phases_[phase_].counts[event] += count;
}

void PhaseCounters::book_counts(std::uint64_t now_ns) noexcept {
    Totals totals{};
    read_at_ns_ = now_ns;
    // PAPI derives some events in floating point.
    if (const Untrapped untrapped; !events_->read(totals)) {
        return;
    }
    const bool is_measured = wants_reading(phase_);
    for (std::size_t event = 0; event < names_.size(); ++event) {
        divide(event, static_cast<std::uint64_t>(std::max(totals[event] - totals_[event], 0LL)),
               is_measured);
    }
    totals_ = totals;
    for (auto& phase : phases_) {
        phase.measured_ns += is_measured ? phase.unread_ns : 0;
        phase.unread_ns = 0;
    }
}

void PhaseCounters::enter_phase(format::ScopeKind phase) noexcept {
    if (names_.empty()) {
        return;
    }
    const auto next =
        static_cast<std::size_t>(phase) < phases_.size() ? static_cast<std::size_t>(phase) : 0;
    const auto now_ns = book_time();
    const bool is_due = reads_phases_ ? now_ns - read_at_ns_ >= least_distance * reading_ns_
                                      : wants_reading(phase_) || wants_reading(next);
    if (is_due) {
        book_counts(now_ns);
        paid_at_ns_ += time_to_pay * reading_ns_;
    }
    phase_ = next;
}

void PhaseCounters::close_record(std::vector<format::Cell>& cells) {
    if (names_.empty()) {
        return;
    }
    book_counts(book_time());
    reads_phases_ = read_at_ns_ >= paid_at_ns_;
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        for (std::uint32_t event = 0; event < names_.size(); ++event) {
            if (const auto count = std::exchange(phases_[phase].counts[event], 0); count > 0) {
                cells.push_back({{format::Metric::phase_counter, phase, event}, count});
            }
        }
    }
}

}  // namespace foamscope::monitor
