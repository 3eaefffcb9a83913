#include "comm/collectives/ledger.h"

#include <mutex>

namespace foamscope::collectives {
namespace {

std::mutex trials_mutex;
std::array<Trial, SizeClass::count> kept_trials{};

}  // namespace

void ledger::add_trial(SizeClass size_class, const Trial& trial) {
    const std::scoped_lock lock(trials_mutex);
    auto& kept = kept_trials[size_class.index()];
    const auto cost_ns = kept.cost_ns + trial.cost_ns;
    if (trial.ranks >= kept.ranks) {
        kept = trial;
    }
    kept.cost_ns = cost_ns;
}

void ledger::clear() {
    for (auto& backends : counts) {
        for (auto& counter : backends) {
            counter = 0;
        }
    }
    const std::scoped_lock lock(trials_mutex);
    kept_trials.fill({});
}

std::uint64_t served(Call call, Backend backend) noexcept {
    std::uint64_t calls = 0;
    const auto last = SizeClass(call, true, INT32_MAX).index();
    for (auto index = SizeClass(call, false, 0).index(); index <= last; ++index) {
        calls += ledger::counts[index][static_cast<std::size_t>(backend)];
    }
    return calls;
}

std::vector<Trial> trials() {
    std::vector<Trial> made;
    const std::scoped_lock lock(trials_mutex);
    for (unsigned index = 0; index < SizeClass::count; ++index) {
        auto trial = kept_trials[index];
        if (trial.ranks == 0) {
            continue;
        }
        for (const auto backend : all_backends) {
            (backend == Backend::native ? trial.native_calls : trial.tree_calls) +=
                ledger::counts[index][static_cast<std::size_t>(backend)];
        }
        made.push_back(trial);
    }
    return made;
}

}  // namespace foamscope::collectives
