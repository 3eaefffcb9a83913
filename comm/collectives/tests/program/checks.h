// An MPI program that holds the trees to native MPI. It pretends that its ranks are on several
// hosts: those that "share" one use shared memory, and the others messages.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <source_location>
#include <vector>

#include "comm/collectives/collectives.h"

namespace checks {

namespace trees = foamscope::collectives;
using trees::Backend;
using trees::Call;
using trees::Mode;

enum class Placing : std::uint8_t { cyclic, block, one_host, one_each };

/// Hosts of unequal sizes, with sockets, under switches and sites.
std::string start(Mode mode, Placing placing, const trees::Native& native = {},
                  unsigned trial_percent = 1'000'000);

void expect(bool holds, std::source_location where = std::source_location::current());

/// Expects that `backend` serves the one call that `action` makes, and that it succeeds.
void expect_served(Call call, Backend backend, const std::function<int()>& action,
                   std::source_location where = std::source_location::current());

int rank_in(MPI_Comm comm = MPI_COMM_WORLD);
int size_of(MPI_Comm comm = MPI_COMM_WORLD);

/// Different for each rank of the world and each call, and the same in each run.
std::vector<std::uint32_t> noise(std::size_t count);

/// Compares our broadcast, reduce and allreduce with native's.
void compare_rooted(MPI_Comm comm, int root, int count, Backend backend);
void compare_allreduce(MPI_Comm comm, int count, Backend backend);

/// Runs `action` on two communicators at once: the first `size` ranks, and the rest, reversed.
void on_both_parts(int size, const std::function<void(MPI_Comm)>& action);

/// How many of our shared memories this process has mapped.
int mapped_memories();

void every_root_and_size();
void large_messages();
void barriers();
void same_bits();

void derived_types();
void predefined_operators();
void user_operators();

void short_lived_communicators();
void many_communicators();
void inter_communicators();
void other_worlds();
void join_parents(MPI_Comm parents);
void threads();

void wildcards();
void progress();
void wrong_arguments();
void failed_starts();

void automatic_choice();
void automatic_budget();
void automatic_sums();

}  // namespace checks
