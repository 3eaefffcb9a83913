#include "comm/collectives/ledger.h"

#include <mutex>

namespace foamscope::collectives {
namespace {

struct Kept {
    Trial trial;
    ledger::Reach reach{};
    std::uint64_t cost_ns = 0;
};

std::mutex trials_mutex;
std::array<Kept, SizeClass::count> kept_trials{};
std::atomic<std::uint64_t> costs_ns = 0;

}  // namespace

void ledger::add_trial(SizeClass size_class, Reach reach, const Trial& trial) {
    const std::scoped_lock lock(trials_mutex);
    auto& kept = kept_trials[size_class.index()];
    // The calls that a tree has served are priced by a trial that it won.
    const bool hides_win = kept.trial.chosen != Backend::native && trial.chosen == Backend::native;
    if (trial.ranks > kept.trial.ranks || (trial.ranks == kept.trial.ranks && !hides_win)) {
        kept.trial = trial;
        kept.reach = reach;
    }
}

void ledger::add_cost(SizeClass size_class, std::uint64_t cost_ns) {
    const std::scoped_lock lock(trials_mutex);
    kept_trials[size_class.index()].cost_ns += cost_ns;
    costs_ns += cost_ns;
}

std::uint64_t ledger::all_costs_ns() { return costs_ns; }

void ledger::clear() {
    for (auto& reaches : counts) {
        for (auto& backends : reaches) {
            for (auto& counter : backends) {
                counter = 0;
            }
        }
    }
    const std::scoped_lock lock(trials_mutex);
    kept_trials.fill({});
    costs_ns = 0;
}

std::uint64_t served(Call call, Backend backend) noexcept {
    std::uint64_t calls = 0;
    const auto last = SizeClass(call, true, INT32_MAX).index();
    for (auto index = SizeClass(call, false, 0).index(); index <= last; ++index) {
        for (const auto& backends : ledger::counts[index]) {
            calls += backends[static_cast<std::size_t>(backend)];
        }
    }
    return calls;
}

std::vector<Trial> trials() {
    std::vector<Trial> made;
    const std::scoped_lock lock(trials_mutex);
    for (unsigned index = 0; index < SizeClass::count; ++index) {
        auto [trial, reach, cost_ns] = kept_trials[index];
        if (trial.ranks == 0) {
            continue;
        }
        trial.cost_ns = cost_ns;
        const auto& backends = ledger::counts[index][static_cast<std::size_t>(reach)];
        for (const auto backend : all_backends) {
            (backend == Backend::native ? trial.native_calls : trial.tree_calls) +=
                backends[static_cast<std::size_t>(backend)];
        }
        made.push_back(trial);
    }
    return made;
}

}  // namespace foamscope::collectives
