// Small MPI programs, chosen by the first argument.
#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "monitor/probes/include/foamscope/scope.h"

namespace {

using namespace std::chrono_literals;

int late_rank(int rank) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        std::this_thread::sleep_for(1s);
    }
    return MPI_Barrier(MPI_COMM_WORLD);
}

int poll(int rank) {
    if (rank == 1) {
        std::this_thread::sleep_for(150ms);  // Within the slices that are always traced.
        return MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; done == 0;) {
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    }
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int write_file(int rank) {
    std::ofstream("data." + std::to_string(rank)) << std::string(1'000'000, 'x');
    return 0;
}

int call_from_threads(int rank) {
    const auto exchange = [rank](MPI_Comm comm, int tag) {
        for (int round = 0; round < 500; ++round) {
            double value = 0;
            MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, rank, tag, rank, tag, comm,
                                 MPI_STATUS_IGNORE);
        }
    };
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    const std::jthread first(exchange, copy, 1);
    const std::jthread second(exchange, copy, 2);
    exchange(copy, 3);
    return 0;
}

// More receives than the monitor can follow, in one wait that is longer than it can copy.
int post_many_requests(int rank) {
    constexpr std::size_t count = 20'000;
    std::vector<int> values(count);
    std::vector<MPI_Request> requests(count);
    for (std::size_t index = 0; index < count; ++index) {
        MPI_Irecv(&values[index], 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &requests[index]);
    }
    for (std::size_t index = 0; index < count; ++index) {
        MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    }
    return MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
}

int make_bad_calls(int rank) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const bool both_fail = MPI_Send(&rank, 1, MPI_INT, 12345, 0, MPI_COMM_WORLD) != MPI_SUCCESS &&
                           MPI_Bcast(&rank, 1, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD) != MPI_SUCCESS;
    return both_fail ? 7 : 0;
}

// The child has no writer, and makes more events than could wait for one.
int fork_a_child(int /*rank*/) {
    FOAMSCOPE_SCOPE("parent");
    const pid_t child = fork();
    if (child == 0) {
        for (int round = 0; round < 1'000'000; ++round) {
            FOAMSCOPE_SCOPE("child");
        }
        std::exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0 ? MPI_Barrier(MPI_COMM_WORLD) : 1;
}

int abort_run(int /*rank*/) {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Abort(MPI_COMM_WORLD, 3);
}

int get_killed(int /*rank*/) {
    for (int round = 0; round < 50; ++round) {
        std::this_thread::sleep_for(30ms);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    std::this_thread::sleep_for(2s);
    return std::raise(SIGKILL);
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, int (*)(int)> scenarios{{"nothing", [](int) { return 0; }},
                                                        {"late-rank", late_rank},
                                                        {"poll", poll},
                                                        {"write", write_file},
                                                        {"threads", call_from_threads},
                                                        {"many", post_many_requests},
                                                        {"bad-calls", make_bad_calls},
                                                        {"fork", fork_a_child},
                                                        {"abort", abort_run},
                                                        {"killed", get_killed}};
    const auto scenario = scenarios.find(argc > 1 ? argv[1] : "");
    if (scenario == scenarios.end()) {
        return 2;
    }
    int provided = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int status = scenario->second(rank);
    MPI_Finalize();
    return status;
}
