#include "comm/collectives/trial.h"

#include "comm/collectives/job.h"

namespace foamscope::collectives {
namespace {

// Shared memory takes about half of this to set up.
constexpr std::uint64_t set_up_ns = 1'000'000;
// What the monitor adds to a call that a tree serves, by timing it.
constexpr std::uint64_t handicap_ns = 30;

// From a barrier, since a call's time is otherwise mostly the wait for a late rank.
std::uint64_t time_calls(MPI_Comm comm, std::uint32_t repeats, auto call) {
    check(PMPI_Barrier(comm));
    const auto begin = now_ns();
    for (auto left = repeats; left > 0; --left) {
        call();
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
    const auto& contest = *open->contest;
    const auto repeats = repeats_in_round(size_class);
    const auto best = communicator.group->trees()[contest.best_tree()].backend;
    const bool is_free = !size_class.order_matters();
    const auto chosen = is_free && contest.tree_wins() ? best : Backend::native;
    communicator.choices[size_class.index()] = {
        is_free ? calls_between_trials(size_class) : UINT32_MAX, chosen};
    ledger::add_trial(size_class, communicator.reach,
                      {.call = size_class.call(),
                       .min_bytes = size_class.min_bytes(),
                       .max_bytes = size_class.max_bytes(),
                       .order_matters = size_class.order_matters(),
                       .ranks = static_cast<std::uint32_t>(communicator.size),
                       .chosen = chosen,
                       .best_tree = best,
                       .tree_is_faster = contest.tree_wins(),
                       .native_ns = contest.median_ns(Contest::native) / repeats,
                       .tree_ns = contest.median_ns(contest.best_tree()) / repeats});
}

// One call's part in a trial.
class Step {
public:
    Step(Communicator& communicator, SizeClass size_class, const Operation& operation)
        : communicator_(communicator),
          class_(size_class),
          operation_(operation),
          open_(communicator.trials[size_class.index()]) {}

    int take() {
        if (!open_ || open_->turn == Contest::native) {
            if (!begin_round()) {
                return serve(Backend::native);
            }
            if (is_rehearsed(class_)) {
                return rehearse();
            }
        }
        return take_turn();
    }

private:
    int serve(Backend backend) { return serve_by(communicator_, class_, backend, operation_); }

    [[nodiscard]] bool can_afford_round() const {
        const auto expected_ns = open_->round_cost_ns + (communicator_.group ? 0 : set_up_ns);
        return ledger::all_costs_ns() + expected_ns <=
               (now_ns() - job->start_ns) / 100 * job->trial_percent;
    }

    bool is_ready() noexcept try {
        if (!open_) {
            open_ = std::make_unique<OpenTrial>();
        }
        if (!can_afford_round()) {
            return false;
        }
        if (is_rehearsed(class_)) {
            stand_in_ = stand_in_for(operation_, zeros_);
        }
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }

    bool begin_round() {
        auto& choice = communicator_.choices[class_.index()];
        if (!on_all_ranks(is_ready(), communicator_.handle)) {
            // To ask costs a reduction too, so it is done ever less often.
            choice.calls_left = calls_after_refusal(class_, choice.refusals);
            choice.refusals = static_cast<std::uint8_t>(std::min(choice.refusals + 1, UINT8_MAX));
            return false;
        }
        // The wait for late ranks is over, and was no cost of ours.
        const auto begin = now_ns();
        if (!communicator_.has_group(job->world)) {
            return false;
        }
        communicator_.group->share();
        const auto set_up = now_ns();
        ledger::add_cost(class_, set_up - begin);
        check(PMPI_Barrier(communicator_.handle));
        // A round has a barrier for each entrant, this one, and two reductions.
        open_->overhead_ns = (now_ns() - set_up) * (Contest::max_trees + 4);
        open_->times = {};
        open_->bytes = operation_.elements.bytes;
        if (!open_->contest) {
            open_->contest.emplace(communicator_.group->trees().size());
        }
        return true;
    }

    // The user's call is made once, and each entrant then makes the same many times.
    int rehearse() {
        const int code = serve(Backend::native);
        auto& group = *communicator_.group;
        const auto repeats = repeats_in_round(class_);
        auto& times = open_->times;
        for (auto tree = next_tree(0); tree != Contest::native; tree = next_tree(tree + 1)) {
            times[tree] = handicap_ns * repeats + time_calls(group.comm(), repeats, [&] {
                              run_on_tree(group, group.trees()[tree].backend, stand_in_);
                          });
        }
        times[Contest::native] = time_calls(
            group.comm(), repeats, [&] { check(run_natively({}, stand_in_, group.comm())); });
        end_round();
        return code;
    }

    // A long call is worth timing as it is. The entrants serve the user's calls in turn.
    int take_turn() {
        const auto turn = open_->turn;
        const auto backend =
            turn == Contest::native ? Backend::native : communicator_.group->trees()[turn].backend;
        int code = MPI_SUCCESS;
        const auto time = time_calls(communicator_.handle, 1, [&] { code = serve(backend); });
        // The sizes in a class differ by up to twice.
        open_->times[turn] = time * (open_->bytes * 1024 / operation_.elements.bytes) / 1024;
        open_->turn = next_tree(turn == Contest::native ? 0 : turn + 1);
        if (open_->turn == Contest::native) {
            end_round();
        }
        return code;
    }

    // Contest::native if there is none.
    [[nodiscard]] std::size_t next_tree(std::size_t from) const {
        while (from < Contest::max_trees && !open_->contest->is_in(from)) {
            ++from;
        }
        return from;
    }

    void end_round() {
        auto& times = open_->times;
        check(PMPI_Allreduce(MPI_IN_PLACE, times.data(), static_cast<int>(times.size()),
                             MPI_UINT64_T, MPI_MAX, communicator_.handle));
        // Where entrants take turns, native MPI would have served each of those calls anyway.
        std::uint64_t spent_ns = open_->overhead_ns;
        std::uint64_t due_ns = 0;
        for (const auto time : times) {
            spent_ns += time;
            due_ns += time > 0 && !is_rehearsed(class_) ? times[Contest::native] : 0;
        }
        open_->round_cost_ns = spent_ns - std::min(spent_ns, due_ns);
        ledger::add_cost(class_, open_->round_cost_ns);
        open_->contest->add_round(times);
        if (open_->contest->is_over()) {
            conclude(communicator_, class_);
        }
    }

    Communicator& communicator_;
    SizeClass class_;
    const Operation& operation_;
    std::unique_ptr<OpenTrial>& open_;
    std::vector<std::byte> zeros_;
    Operation stand_in_ = operation_;
};

}  // namespace

int serve_in_trial(Communicator& communicator, SizeClass size_class, const Operation& operation) {
    return Step(communicator, size_class, operation).take();
}

}  // namespace foamscope::collectives
