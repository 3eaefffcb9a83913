#include "monitor/preload/backends.h"

#include <atomic>
#include <cstring>

#include "comm/intercept/mpi_hooks.h"
#include "comm/intercept/wrapper.h"
#include "comm/reorder/reorder.h"
#include "comm/topology/survey.h"
#include "comm/topology/team.h"
#include "monitor/preload/environment.h"
#include "monitor/preload/loading.h"
#include "monitor/preload/warning.h"

namespace foamscope::preload {
namespace {

using collectives::Mode;

monitor::Monitor* reorderings_go_to = nullptr;

void note_reordering(const reorder::Outcome& outcome) {
    // A program may make a topology in each of its steps.
    static int room = 16;
    if (!intercept::on_owner_thread() || room == 0) {
        return;
    }
    --room;
    const auto whole = [](double weight) {
        return std::to_string(static_cast<std::uint64_t>(weight));
    };
    reorderings_go_to->attempt([&] {
        reorderings_go_to->add_facts(
            {{"reorder",
              {{"call", outcome.call},
               {"ranks", std::to_string(outcome.ranks)},
               {"moved", std::to_string(outcome.moved)},
               {"weight", whole(outcome.weight)},
               {"between_hosts_before", whole(outcome.between_hosts_before)},
               {"between_hosts_after", whole(outcome.between_hosts_after)}}}});
    });
}

void warn_of_reordering(const char* call, const char* cause) {
    static std::atomic_flag warned;
    if (!warned.test_and_set()) {
        warn_in_parts({call, ": ", cause, ". The order of the ranks is left to MPI."});
    }
}

// From now on, the wrapper of `TheCall` goes to `Reordering`, with its old target as `native`.
template <intercept::Call TheCall, auto& Reordering, typename... Parameters>
void reorder_in(int (* /*of_this_type*/)(Parameters...)) {
    using Function = int (*)(Parameters...);
    auto& next = intercept::next_call[index_of(TheCall)];
    static const auto native = reinterpret_cast<Function>(next);
    const Function detour = [](Parameters... arguments) {
        return Reordering(native, arguments...);
    };
    next = reinterpret_cast<void*>(detour);
}

void start_reordering(const topology::Team& team, topology::Layout layout) {
    try {
        team.each([&] {
            reorder::start({std::move(layout), installation_folder() / mapper_path, note_reordering,
                            warn_of_reordering});
        });
    } catch (const topology::SharedFailure& failure) {
        if (team.leads()) {
            warn_of_reordering(reorder_flag, failure.what());
        }
        return;
    }
    using intercept::Call;
    reorder_in<Call::Cart_create, reorder::cart_create>(PMPI_Cart_create);
    reorder_in<Call::Graph_create, reorder::graph_create>(PMPI_Graph_create);
    reorder_in<Call::Dist_graph_create, reorder::dist_graph_create>(PMPI_Dist_graph_create);
    reorder_in<Call::Dist_graph_create_adjacent, reorder::dist_graph_create_adjacent>(
        PMPI_Dist_graph_create_adjacent);
}

struct Wishes {
    Mode mode = Mode::off;
    bool reorders = false;
};

// Only what all ranks ask for alike is granted.
Wishes agree_on(Wishes mine) {
    const int mode = static_cast<int>(mine.mode);
    const int reorders = mine.reorders ? 1 : 0;
    std::array least{mode, -mode, reorders, -reorders};
    PMPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    const bool modes_differ = least[0] != -least[1];
    if (intercept::mpi_world().rank == 0) {
        if (modes_differ) {
            warn_in_parts({"the ranks differ in --collectives", monitor::trees_stay_off});
        }
        if (least[2] != -least[3]) {
            warn_of_reordering(reorder_flag, "not all ranks have it");
        }
    }
    return {modes_differ ? Mode::off : mine.mode, least[2] == 1};
}

}  // namespace

void start_backends(const monitor::Options& options, monitor::Monitor& monitor,
                    bool may_communicate) noexcept {
    const char* reorders = std::getenv(reorder_variable);
    Wishes wishes{options.collectives.value_or(Mode::off),
                  reorders != nullptr && std::strcmp(reorders, "1") == 0};
    if (may_communicate) {
        wishes = agree_on(wishes);
    }
    if (wishes.mode == Mode::off && !wishes.reorders) {
        return;
    }
    if (!may_communicate) {
        if (is_first_of_its_program()) {
            warn_in_parts(
                {"--collectives and --reorder do nothing in a job of several programs "
                 "(mpirun A : B), since some may run without foamscope."});
        }
        return;
    }
    const topology::Team team(MPI_COMM_WORLD);
    auto [layout, warning] = topology::locate_world(options.topology);
    if (!warning.empty()) {
        warn_in_parts(
            {warning.c_str(), layout ? "." : ". --collectives and --reorder do nothing."});
    }
    if (layout && wishes.mode != Mode::off) {
        const auto refusal = monitor::own_trees().switch_on(wishes.mode, *layout, {});
        if (!refusal.empty() && team.leads()) {
            warn_in_parts({refusal.c_str(), monitor::trees_stay_off});
        }
    }
    if (layout && wishes.reorders) {
        reorderings_go_to = &monitor;
        start_reordering(team, std::move(*layout));
    }
}

}  // namespace foamscope::preload

#pragma GCC visibility push(default)
foamscope::monitor::Trees* foamscope_trees(const char* version) {
    return std::strcmp(version, FOAMSCOPE_VERSION) == 0 ? &foamscope::monitor::own_trees()
                                                        : nullptr;
}
#pragma GCC visibility pop
