#include "monitor/trees/trees.h"

#include <dlfcn.h>

#include "comm/collectives/collectives.h"
#include "comm/intercept/wrapper.h"
#include "comm/topology/layout.h"
#include "comm/untrapped.h"

namespace foamscope::monitor {
namespace {

using collectives::Backend;
using collectives::Call;
using collectives::Mode;

constexpr std::size_t number_of(auto enumerator) { return static_cast<std::size_t>(enumerator); }

// Where the call's wrapper passes it on.
void*& next_of(Call call) {
    return intercept::next_call[index_of(wrapped_collectives[number_of(call)])];
}

// None of this is cleared: another thread may still be in a detour when the trees go off.
struct Routing {
    std::array<void*, wrapped_collectives.size()> natives{};
    void* thread = nullptr;
    bool all_threads = false;
    bool times_native = false;
    std::array<bool, wrapped_collectives.size()> is_timed{};
    Served before_start{};
    Served timed{};
} routing;

template <Call TheCall, typename... Parameters>
int to_native(Parameters... arguments) {
    return reinterpret_cast<int (*)(Parameters...)>(routing.natives[number_of(TheCall)])(
        arguments...);
}

template <Call TheCall, auto& Serve, typename... Parameters>
int detour(Parameters... arguments) {
    if (__builtin_thread_pointer() != routing.thread) {
        return routing.all_threads ? Serve(arguments...) : to_native<TheCall>(arguments...);
    }
    // What `auto` leaves to native MPI must stay as quick, so the clock is read only once a tree
    // has served this call. Readers take native MPI's time as the remainder.
    bool& is_timed = routing.is_timed[number_of(TheCall)];
    const auto begin = is_timed ? intercept::ticks() : 0;
    const int result = Serve(arguments...);
    // If another thread's call has ended meanwhile, the time may go to that one's tree.
    const auto backend = collectives::last_tree.load(std::memory_order_relaxed);
    if (routing.times_native || backend != Backend::native) {
        collectives::last_tree.store(Backend::native, std::memory_order_relaxed);
        routing.timed[number_of(TheCall)][number_of(backend)].ticks +=
            is_timed ? intercept::elapsed(begin, intercept::ticks()) : 0;
        is_timed = true;
    }
    return result;
}

template <Call TheCall, auto& Serve>
void* detour_of() {
    const decltype(&Serve) function = &detour<TheCall, Serve>;
    return reinterpret_cast<void*>(function);
}

std::array<void*, wrapped_collectives.size()> detours() {
    return {detour_of<Call::bcast, collectives::bcast>(),
            detour_of<Call::reduce, collectives::reduce>(),
            detour_of<Call::allreduce, collectives::allreduce>(),
            detour_of<Call::barrier, collectives::barrier>()};
}

bool reaches(TreesReach reach, Call call) { return (reach.calls >> number_of(call) & 1U) != 0; }

// A call that is out of reach keeps its PMPI function.
template <Call TheCall, typename Function>
void link_native(TreesReach reach, Function& native) {
    if (reaches(reach, TheCall)) {
        routing.natives[number_of(TheCall)] = next_of(TheCall);
        native = reinterpret_cast<Function>(next_of(TheCall));
    }
}

collectives::Native natives_of(TreesReach reach) {
    collectives::Native native;
    link_native<Call::bcast>(reach, native.bcast);
    link_native<Call::reduce>(reach, native.reduce);
    link_native<Call::allreduce>(reach, native.allreduce);
    link_native<Call::barrier>(reach, native.barrier);
    return native;
}

format::Section describe_trees(Mode mode, const mapping::Machine& machine) {
    std::string levels;
    std::string groups;
    for (const auto& level : machine.levels) {
        levels += (levels.empty() ? "" : ",") + level.name;
        groups += (groups.empty() ? "" : ",") + std::to_string(level.group.back() + 1);
    }
    return {"collectives",
            {{"mode", std::string(name_of(mode))}, {"levels", levels}, {"groups", groups}}};
}

format::Section describe_trial(const collectives::Trial& trial) {
    using std::to_string;
    return {"collective_trial",
            {{"call", std::string(name_of(trial.call))},
             {"min_bytes", to_string(trial.min_bytes)},
             {"max_bytes", to_string(trial.max_bytes)},
             {"order_matters", trial.order_matters ? "yes" : "no"},
             {"ranks", to_string(trial.ranks)},
             {"chosen", std::string(name_of(trial.chosen))},
             {"best_tree", std::string(name_of(trial.best_tree))},
             {"tree_is_faster", trial.tree_is_faster ? "yes" : "no"},
             {"native_ns", to_string(trial.native_ns)},
             {"tree_ns", to_string(trial.tree_ns)},
             {"cost_ns", to_string(trial.cost_ns)},
             {"native_calls", to_string(trial.native_calls)},
             {"tree_calls", to_string(trial.tree_calls)}}};
}

class LocalTrees final : public Trees {
public:
    std::string switch_on(Mode mode, const topology::Layout& layout,
                          TreesReach reach) noexcept override {
        const Untrapped untrapped;
        const auto& [machine, placement] = layout;
        routing.before_start = served();
        routing.timed = {};
        auto refusal = collectives::start({mode, natives_of(reach)}, machine, placement);
        if (!refusal.empty()) {
            return refusal;
        }
        mode_ = mode;
        routing.times_native = mode != Mode::automatic;
        routing.is_timed.fill(routing.times_native);
        routing.thread = __builtin_thread_pointer();
        routing.all_threads = reach.all_threads;
        for (const auto call : collectives::all_calls) {
            if (reaches(reach, call)) {
                next_of(call) = detours()[number_of(call)];
            }
        }
        try {
            description_ = new format::Section(describe_trees(mode, machine));
        } catch (const std::bad_alloc&) {
            // The counts still tell what was served.
        }
        return {};
    }

    void switch_off() noexcept override {
        for (const auto call : collectives::all_calls) {
            if (next_of(call) == detours()[number_of(call)]) {
                next_of(call) = routing.natives[number_of(call)];
            }
        }
        if (std::exchange(mode_, Mode::off) != Mode::off) {
            collectives::stop();
        }
        delete std::exchange(description_, nullptr);
    }

    [[nodiscard]] Mode mode() const noexcept override { return mode_; }

    [[nodiscard]] Served served() const noexcept override {
        auto totals = routing.before_start;
        for (const auto call : collectives::all_calls) {
            for (const auto backend : collectives::all_backends) {
                auto& total = totals[number_of(call)][number_of(backend)];
                total.calls += collectives::served(call, backend);
                total.ticks += routing.timed[number_of(call)][number_of(backend)].ticks;
            }
        }
        return totals;
    }

    [[nodiscard]] format::Facts facts() const override {
        format::Facts facts;
        if (description_ != nullptr) {
            facts.push_back(*description_);
            for (const auto& trial : collectives::trials()) {
                facts.push_back(describe_trial(trial));
            }
        }
        return facts;
    }

private:
    Mode mode_ = Mode::off;
    // A plain pointer, so that this outlives every static destructor that may end a capture.
    const format::Section* description_ = nullptr;
};

}  // namespace

Trees& own_trees() noexcept {
    static constinit LocalTrees trees;
    return trees;
}

Trees& innermost_trees() noexcept {
    auto* const find =
        reinterpret_cast<decltype(&foamscope_trees)>(dlsym(RTLD_DEFAULT, "foamscope_trees"));
    auto* const preloaded = find != nullptr ? find(FOAMSCOPE_VERSION) : nullptr;
    return preloaded != nullptr ? *preloaded : own_trees();
}

}  // namespace foamscope::monitor
