// delays MILLISECONDS REPEATS: the last rank comes late to one kind of call after another, each in
// a scope of its own. For each it prints the wait state to expect, and the delay that it timed.
#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "monitor/probes/include/foamscope/scope.h"

namespace {

int rank = 0;
int last = 0;
int value = 0;
MPI_Comm twin = MPI_COMM_NULL;      // A duplicate of the world.
MPI_Comm reversed = MPI_COMM_NULL;  // The world, with the last rank first.
MPI_Request request = MPI_REQUEST_NULL;
std::chrono::milliseconds delay_length;
std::chrono::duration<double> delayed;

void delay() {
    if (rank == last) {
        FOAMSCOPE_SCOPE("delay");
        const auto begin = std::chrono::steady_clock::now();
        std::this_thread::sleep_for(delay_length);
        delayed += std::chrono::steady_clock::now() - begin;
    }
}

void send(int to, MPI_Comm comm = MPI_COMM_WORLD) { MPI_Send(&value, 1, MPI_INT, to, 7, comm); }

void receive(int from, MPI_Comm comm = MPI_COMM_WORLD) {
    MPI_Recv(&value, 1, MPI_INT, from, 7, comm, MPI_STATUS_IGNORE);
}

void post_receive(int from, int tag) {
    MPI_Irecv(&value, 1, MPI_INT, from, tag, MPI_COMM_WORLD, &request);
}

void wait() { MPI_Wait(&request, MPI_STATUS_IGNORE); }

// Rank 0 runs `early`, and the last rank `late` after its delay.
void pair(auto early, auto late) {
    delay();
    if (rank == 0) {
        early();
    } else if (rank == last) {
        late();
    }
}

void late_send(auto early) {
    pair(early, [] { send(0); });
}

void late_receive(auto early) {
    pair(early, [] { receive(0); });
}

void wait_for_all_senders() {
    delay();
    if (rank != 0) {
        send(0);
        return;
    }
    std::vector<int> values(static_cast<std::size_t>(last));
    std::vector<MPI_Request> requests(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        MPI_Irecv(&values[index], 1, MPI_INT, last - static_cast<int>(index), 7, MPI_COMM_WORLD,
                  &requests[index]);
    }
    MPI_Waitall(last, requests.data(), MPI_STATUSES_IGNORE);
}

// Only the communicator tells the two messages apart, and they are received in the other order.
void cross_communicators() {
    if (rank == last) {
        send(0);
    }
    pair(
        [] {
            receive(last, twin);
            receive(last);
        },
        [] { send(0, twin); });
}

void pass_down_a_chain() {
    delay();
    if (rank < last) {
        receive(rank + 1);
    }
    if (rank > 0) {
        send(rank - 1);
    }
}

void exchange() {
    int other = 0;
    MPI_Sendrecv(&value, 1, MPI_INT, last - rank, 7, &other, 1, MPI_INT, last - rank, 7,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void send_large() {
    static std::vector<char> data(1U << 17U);
    const auto size = static_cast<int>(data.size());
    pair([=] { MPI_Send(data.data(), size, MPI_BYTE, last, 7, MPI_COMM_WORLD); },
         [=] { MPI_Recv(data.data(), size, MPI_BYTE, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE); });
}

struct Way {
    const char* name;
    const char* kind;
    const char* call;
    void (*run)();
};

// clang-format off
constexpr std::array ways{
    Way{"receive", "late_sender", "MPI_Recv", [] { late_send([] { receive(last); }); }},
    Way{"any source", "late_sender", "MPI_Wait", [] { late_send([] {
        post_receive(MPI_ANY_SOURCE, MPI_ANY_TAG);
        wait(); }); }},
    Way{"persistent", "late_sender", "MPI_Wait", [] { late_send([] {
        MPI_Recv_init(&value, 1, MPI_INT, last, 7, MPI_COMM_WORLD, &request);
        MPI_Start(&request);
        wait();
        MPI_Request_free(&request); }); }},
    Way{"after a cancel", "late_sender", "MPI_Recv", [] {
        if (rank == 0) {
            post_receive(last, 7);
            MPI_Cancel(&request);
            wait();
        }
        MPI_Barrier(MPI_COMM_WORLD);
        late_send([] { receive(last); }); }},
    Way{"after a free", "late_sender", "MPI_Recv", [] {
        if (rank == 0) {
            MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 7, reversed, &request);
        }
        MPI_Comm unrelated = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_WORLD, &unrelated);
        MPI_Comm_free(&unrelated);
        if (rank == last) {
            send(last, reversed);
        }
        wait();
        pair([] { receive(0, reversed); }, [] { send(last, reversed); }); }},
    Way{"probe", "late_sender", "MPI_Probe", [] { late_send([] {
        MPI_Probe(last, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        receive(last); }); }},
    Way{"matched probe", "late_sender", "MPI_Mprobe", [] { late_send([] {
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Mprobe(last, 7, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE); }); }},
    Way{"many senders", "late_sender", "MPI_Waitall", wait_for_all_senders},
    Way{"exchange", "late_sender", "MPI_Sendrecv", [] { pair(exchange, exchange); }},
    Way{"two communicators", "late_sender", "MPI_Recv", cross_communicators},
    Way{"other ranks", "late_sender", "MPI_Recv", [] {
        pair([] { receive(0, reversed); }, [] { send(last, reversed); }); }},
    Way{"chain", "late_sender", "MPI_Recv", pass_down_a_chain},
    Way{"synchronous send", "late_receiver", "MPI_Ssend", [] { late_receive([] {
        MPI_Ssend(&value, 1, MPI_INT, last, 7, MPI_COMM_WORLD); }); }},
    Way{"non-blocking send", "late_receiver", "MPI_Wait", [] { late_receive([] {
        MPI_Issend(&value, 1, MPI_INT, last, 7, MPI_COMM_WORLD, &request);
        wait(); }); }},
    Way{"large send", "late_receiver", "MPI_Send", send_large},
    Way{"allreduce", "wait_at_collective", "MPI_Allreduce", [] {
        delay();
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, twin); }},
    Way{"non-blocking barrier", "wait_at_collective", "MPI_Wait", [] {
        delay();
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        wait(); }},
    Way{"reduce", "wait_at_collective", "MPI_Reduce", [] {
        delay();
        MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD); }},
    Way{"broadcast", "late_broadcast", "MPI_Bcast", [] {
        delay();
        MPI_Bcast(&value, 1, MPI_INT, 0, reversed); }},
};
// clang-format on

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &last);
    --last;
    MPI_Comm_dup(MPI_COMM_WORLD, &twin);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    delay_length = std::chrono::milliseconds(std::stoi(argv[1]));
    for (const auto& way : ways) {
        delayed = {};
        for (int repeat = std::stoi(argv[2]); repeat > 0; --repeat) {
            MPI_Barrier(MPI_COMM_WORLD);
            FOAMSCOPE_SCOPE(way.name);
            way.run();
        }
        if (rank == last) {
            std::printf("%s\t%s\t%s\t0\t%.9f\n", way.name, way.kind, way.call, delayed.count());
        }
    }
    return MPI_Finalize();
}
