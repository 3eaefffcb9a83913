#include "comm/collectives/trial.h"

#include <chrono>

#include "comm/collectives/ledger.h"

namespace foamscope::collectives {
namespace {

std::uint64_t now_ns() {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(now.count());
}

// From a barrier, since a call's time is otherwise mostly the wait for a late rank.
std::uint64_t time_calls(MPI_Comm comm, std::uint32_t repeats, auto call) {
    check(PMPI_Barrier(comm));
    const auto begin = now_ns();
    for (auto left = repeats; left > 0; --left) {
        call(left == 1);
    }
    return now_ns() - begin;
}

// A broadcast can be repeated as it is. A reduction is repeated on zeros, which leaves the user's
// buffers alone and raises no floating-point trap.
Operation stand_in_for(const Operation& operation, std::vector<std::byte>& zeros) {
    auto stand_in = operation;
    if (operation.op != MPI_OP_NULL) {
        const auto bytes = static_cast<std::size_t>(operation.elements.count) *
                           predefined.type(operation.elements.type).extent;
        zeros.resize(2 * bytes);
        stand_in.send = operation.send == MPI_IN_PLACE ? MPI_IN_PLACE : zeros.data() + bytes;
        stand_in.receive = zeros.data();
    }
    return stand_in;
}

void conclude(Communicator& communicator, SizeClass size_class) {
    const auto open = std::move(communicator.trials[size_class.index()]);
    const auto& contest = open->contest;
    const auto repeats = repeats_in_round(size_class);
    const auto best = communicator.group->trees()[contest.best_tree()].backend;
    const bool is_free = !size_class.order_matters();
    const auto chosen = is_free && contest.tree_wins() ? best : Backend::native;
    communicator.choices[size_class.index()] = {
        is_free ? calls_between_trials(size_class) : UINT32_MAX, chosen};
    ledger::add_trial(size_class, {.call = size_class.call(),
                                   .min_bytes = size_class.min_bytes(),
                                   .max_bytes = size_class.max_bytes(),
                                   .order_matters = size_class.order_matters(),
                                   .ranks = static_cast<std::uint32_t>(communicator.size),
                                   .chosen = chosen,
                                   .best_tree = best,
                                   .tree_is_faster = contest.tree_wins(),
                                   .native_ns = contest.median_ns(Contest::native) / repeats,
                                   .tree_ns = contest.median_ns(contest.best_tree()) / repeats,
                                   .cost_ns = open->cost_ns});
}

}  // namespace

int run_trial_round(Communicator& communicator, SizeClass size_class, const Native& native,
                    const Operation& operation) {
    auto& group = *communicator.group;
    auto& open = communicator.trials[size_class.index()];
    const auto entry = now_ns();
    std::vector<std::byte> zeros;
    std::optional<Operation> stand_in;
    try {
        if (!open) {
            open = std::make_unique<OpenTrial>(OpenTrial{Contest(group.trees().size())});
        }
        stand_in = stand_in_for(operation, zeros);
    } catch (const std::bad_alloc&) {
        // The others learn of it below.
    }
    const auto preparing_ns = now_ns() - entry;
    // The wait for late ranks is no cost of ours.
    if (!on_all_ranks(stand_in.has_value(), group.comm())) {
        open.reset();
        communicator.choices[size_class.index()] = {calls_between_trials(size_class)};
        return run_natively(native, operation, group.comm());
    }

    const auto begin = now_ns();
    group.share();
    const auto repeats = repeats_in_round(size_class);
    Contest::Times times{};
    for (std::size_t tree = 0; tree < group.trees().size(); ++tree) {
        if (open->contest.is_in(tree)) {
            times[tree] = time_calls(group.comm(), repeats, [&](bool) {
                run_on_tree(group, group.trees()[tree].backend, *stand_in);
            });
        }
    }
    // The last call is the user's own, and the only one that another tool sees.
    int code = MPI_SUCCESS;
    times[Contest::native] = time_calls(group.comm(), repeats, [&](bool is_last) {
        code = is_last ? run_natively(native, operation, group.comm())
                       : run_natively({}, *stand_in, group.comm());
    });
    check(PMPI_Allreduce(MPI_IN_PLACE, times.data(), static_cast<int>(times.size()), MPI_UINT64_T,
                         MPI_MAX, group.comm()));
    open->contest.add_round(times);
    const auto spent = preparing_ns + now_ns() - begin;
    open->cost_ns += spent - std::min(spent, times[Contest::native] / repeats);
    if (open->contest.is_over()) {
        conclude(communicator, size_class);
    }
    return code;
}

}  // namespace foamscope::collectives
