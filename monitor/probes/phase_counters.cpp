#include "monitor/probes/phase_counters.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "monitor/core/untrapped.h"

namespace foamscope::monitor {
namespace {

constexpr const char* default_events = "cycles, instructions, cache misses, FLOPs";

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
        auto cause = add(std::string(name));
        if (cause.empty()) {
            return {};
        }
        if (first_cause.empty()) {
            first_cause = std::move(cause);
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
        for (const auto name : format::software_events) {
            add(std::string(name));
        }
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
    constexpr std::uint64_t time_per_cost = 1000;
    std::uint64_t cost_ns = UINT64_MAX;
    for (int attempt = 0; attempt < 8; ++attempt) {
        const auto begin_ns = now_ns_();
        events_->read(totals_);
        read_at_ns_ = entered_at_ns_ = now_ns_();
        cost_ns = std::min(cost_ns, read_at_ns_ - begin_ns);
    }
    resolution_ns_ = cost_ns * time_per_cost;
}

void PhaseCounters::describe(format::Entries& facts) const {
    for (const auto& name : names_) {
        auto& list = facts["counters"];
        list += (list.empty() ? "" : ",") + name;
        facts["counters_resolution_ns"] = std::to_string(resolution_ns_);
    }
    if (!missing_.empty()) {
        facts["counters_missing"] = missing_;
        facts["counters_cause"] = cause_;
    }
}

std::string PhaseCounters::shortfall() const {
    return missing_.empty() ? "" : missing_ + " (" + cause_ + ")";
}

std::uint64_t PhaseCounters::book_time() noexcept {
    const auto now_ns = now_ns_();
    unread_ns_[phase_] += now_ns - std::exchange(entered_at_ns_, now_ns);
    return now_ns;
}

void PhaseCounters::book_counts(std::uint64_t now_ns) noexcept {
    Totals totals{};
    read_at_ns_ = now_ns;
    // PAPI derives some events in floating point.
    if (const Untrapped untrapped; !events_->read(totals)) {
        return;
    }
    const auto all_ns = std::accumulate(unread_ns_.begin(), unread_ns_.end(), std::uint64_t{1});
    for (std::size_t event = 0; event < names_.size(); ++event) {
        const auto count =
            static_cast<std::uint64_t>(std::max(totals[event] - totals_[event], 0LL));
        auto rest = count;
        for (std::size_t phase = 0; phase < unread_ns_.size(); ++phase) {
            if (phase != phase_ && unread_ns_[phase] > 0) {
                const auto share =
                    static_cast<std::uint64_t>(__uint128_t{count} * unread_ns_[phase] / all_ns);
                counts_[phase][event] += share;
                rest -= share;
            }
        }
        counts_[phase_][event] += rest;
    }
    totals_ = totals;
    unread_ns_ = {};
}

void PhaseCounters::enter_phase(format::ScopeKind phase) noexcept {
    if (names_.empty()) {
        return;
    }
    if (const auto now_ns = book_time(); now_ns - read_at_ns_ >= resolution_ns_) {
        book_counts(now_ns);
    }
    const auto index = static_cast<std::size_t>(phase);
    phase_ = index < format::phase_count ? index : 0;
}

void PhaseCounters::close_record(std::vector<format::Cell>& cells) {
    if (names_.empty()) {
        return;
    }
    book_counts(book_time());
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        for (std::uint32_t event = 0; event < names_.size(); ++event) {
            if (const auto count = std::exchange(counts_[phase][event], 0); count > 0) {
                cells.push_back({{format::Metric::phase_counter, phase, event}, count});
            }
        }
    }
}

}  // namespace foamscope::monitor
