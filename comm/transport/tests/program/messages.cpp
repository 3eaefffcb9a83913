// The ways in which MPI sends and receives.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>

#include "comm/transport/tests/program/checks.h"

namespace checks {
namespace {

using Buffer = std::vector<std::uint8_t>;

MPI_Request start_send(Bytes bytes, int to, int tag = 0) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(bytes.data(), count_of(bytes), MPI_BYTE, to, tag, MPI_COMM_WORLD, &request);
    return request;
}

MPI_Request start_receive(Bytes bytes, int from, int tag = 0) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(bytes.data(), count_of(bytes), MPI_BYTE, from, tag, MPI_COMM_WORLD, &request);
    return request;
}

void finish(MPI_Request request) { MPI_Wait(&request, MPI_STATUS_IGNORE); }

std::uint64_t seed_of(int first, int second = 0) {
    return static_cast<std::uint64_t>(first) * 1000 + static_cast<std::uint64_t>(second);
}

void exchange(Bytes out, Bytes in, int tag, int round) {
    fill(out, seed_of(rank * 10 + tag, round));
    MPI_Sendrecv(out.data(), count_of(out), MPI_BYTE, partner(), tag, in.data(), count_of(in),
                 MPI_BYTE, partner(), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check_arrival(in, seed_of(partner() * 10 + tag, round));
}

// Sends 1 MiB, which either side may hold as every other 512 bytes of its buffer.
void pass_with_gaps(bool has_gaps) {
    constexpr std::size_t piece = 512;
    Buffer dense(mib);
    fill(dense, 7);
    Buffer expected = dense;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(mib / piece, piece, has_gaps ? 2 * piece : piece, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    if (has_gaps) {
        expected.assign(2 * mib, 0);
        for (std::size_t at = 0; at < mib; at += piece) {
            std::copy_n(&dense[at], piece, &expected[2 * at]);
        }
    }
    if (sends()) {
        MPI_Send(expected.data(), 1, type, partner(), 0, MPI_COMM_WORLD);
    } else {
        Buffer got(expected.size());
        MPI_Recv(got.data(), 1, type, partner(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        expect(got == expected, "the pieces arrive, and the gaps stay");
    }
    MPI_Type_free(&type);
}

}  // namespace

void sizes() {
    constexpr std::size_t margin = 8192;
    constexpr std::uint8_t untouched = 0xA5;
    Buffer room(max_bytes + 3 * margin);
    std::uint64_t seed = 0;
    const auto check = [&](std::size_t size) {
        // The two sides differ in their alignment, and from message to message.
        const auto shift = (++seed * (sends() ? 1031 : 2053)) % 4096;
        const Bytes before(&room[shift], margin);
        const Bytes after(&room[shift + margin + size], margin);
        std::ranges::fill(before, untouched);
        std::ranges::fill(after, untouched);
        pass_fresh({&room[shift + margin], size}, seed);
        expect(std::ranges::count(before, untouched) + std::ranges::count(after, untouched) ==
                   2 * margin,
               "nothing beside the buffer is written");
    };
    for (std::size_t size = 1; size <= 4 * mib; size *= 2) {
        check(size - 1);
        check(size);
        check(size + 1);
    }
    for (auto size = max_bytes; size > 4 * mib; size /= 4) {
        check(size == max_bytes ? size : size + 4099);
    }
}

void gaps() {
    // Open MPI itself takes these, also after our offer; the offers must not pile up.
    for (int round = 0; round < 70; ++round) {
        pass_with_gaps(!sends());
    }
    pass_with_gaps(sends());
    pass_with_gaps(true);

    // A derived type without gaps is ours, wherever it starts.
    Buffer buffer(mib + 100);
    const Bytes message = Bytes(buffer).subspan(100);
    const int count = count_of(message);
    const MPI_Aint start = 100;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed(1, &count, &start, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    if (sends()) {
        fill(message, 1);
        MPI_Send(buffer.data(), 1, type, partner(), 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(buffer.data(), 1, type, partner(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        check_arrival(message, 1);
    }
    MPI_Type_free(&type);
}

void wildcards_and_probes() {
    const auto size_from = [](int source) { return mib + 13 * static_cast<std::size_t>(source); };
    Buffer buffer(2 * mib);
    for (int way = 0; way < 3; ++way) {
        if (rank > 0) {
            const Bytes message(buffer.data(), size_from(rank));
            fill(message, seed_of(rank, way));
            finish(start_send(message, 0, rank));
        }
        for (int left = rank == 0 ? ranks - 1 : 0; left > 0; --left) {
            MPI_Status status{};
            MPI_Message found = MPI_MESSAGE_NULL;
            if (way == 0) {
                MPI_Recv(buffer.data(), count_of(buffer), MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG,
                         MPI_COMM_WORLD, &status);
            } else if (way == 1) {
                MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
                finish(start_receive(buffer, status.MPI_SOURCE, status.MPI_TAG));
            } else {
                MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
                MPI_Mrecv(buffer.data(), count_of(buffer), MPI_BYTE, &found, MPI_STATUS_IGNORE);
            }
            int count = 0;
            MPI_Get_count(&status, MPI_BYTE, &count);
            const Bytes message(buffer.data(), size_from(status.MPI_SOURCE));
            expect(count == count_of(message) && status.MPI_TAG == status.MPI_SOURCE,
                   "the status describes the message");
            check_arrival(message, seed_of(status.MPI_SOURCE, way));
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

void send_modes() {
    Buffer buffer(mib);
    const int count = count_of(buffer);
    MPI_Request request = MPI_REQUEST_NULL;
    if (sends()) {
        fill(buffer, 1);
        MPI_Issend(buffer.data(), count, MPI_BYTE, partner(), 0, MPI_COMM_WORLD, &request);
        MPI_Barrier(MPI_COMM_WORLD);
        int is_done = 0;
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        expect(is_done == 0, "a synchronous send waits for its receive");
        MPI_Barrier(MPI_COMM_WORLD);
        finish(request);
        MPI_Ssend_init(buffer.data(), count, MPI_BYTE, partner(), 0, MPI_COMM_WORLD, &request);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        finish(start_receive(buffer, partner()));
        check_arrival(buffer, 1);
        MPI_Recv_init(buffer.data(), count, MPI_BYTE, partner(), 0, MPI_COMM_WORLD, &request);
    }
    for (std::uint64_t seed = 2; seed < 6; ++seed) {
        fill(buffer, sends() ? seed : 0);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (!sends()) {
            check_arrival(buffer, seed);
        }
    }
    MPI_Request_free(&request);
}

void both_directions() {
    Buffer out(2 * mib + 5);
    Buffer in(out.size());
    for (int round = 0; round < 10; ++round) {
        exchange(out, in, 0, round);
    }
}

// More messages than a sender has slots, with small ones between them, all with one tag.
void crowd() {
    std::vector<Buffer> buffers;
    std::vector<MPI_Request> requests;
    for (std::uint64_t index = 0; index < 200; ++index) {
        auto& buffer = buffers.emplace_back(index % 2 == 0 ? 70'000 + index : index);
        fill(buffer, sends() ? index : 999);
        if (sends()) {
            requests.push_back(start_send(buffer, partner()));
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    for (std::uint64_t index = 0; !sends() && index < buffers.size(); ++index) {
        finish(start_receive(buffers[index], partner()));
        check_arrival(buffers[index], index);
    }
    std::ranges::for_each(requests, finish);
}

void receiver_in_collective() {
    Buffer buffer(mib);
    if (sends()) {
        fill(buffer, 1);
        finish(start_send(buffer, partner()));
        MPI_Barrier(MPI_COMM_WORLD);
    } else {
        MPI_Request request = start_receive(buffer, partner());
        MPI_Barrier(MPI_COMM_WORLD);
        finish(request);
        check_arrival(buffer, 1);
    }
}

// The sender stays out of MPI until its message has arrived.
void busy_sender() {
    std::atomic<int>* arrived = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_allocate_shared(sizeof *arrived, sizeof *arrived, MPI_INFO_NULL, MPI_COMM_WORLD,
                            static_cast<void*>(&arrived), &window);
    *arrived = 0;
    Buffer buffer(4 * mib);
    fill(buffer, sends() ? 1 : 0);
    MPI_Barrier(MPI_COMM_WORLD);
    if (sends()) {
        MPI_Request request = start_send(buffer, partner());
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
        while (arrived[1] == 0 && std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        expect(arrived[1] == 1, "the receiver finishes alone");
        finish(request);
    } else {
        const auto before = helped_bytes();
        finish(start_receive(buffer, partner()));
        expect(helped_bytes() == before, "a busy sender is not counted as helping");
        *arrived = 1;
        check_arrival(buffer, 1);
    }
    MPI_Win_free(&window);
}

// Until a sender has helped, which on a busy machine may take many messages.
void idle_sender() {
    Buffer buffer(4 * mib);
    const auto before = helped_bytes();
    int was_helped = 0;
    for (std::uint64_t round = 0; round < 1000 && was_helped == 0; ++round) {
        pass_fresh(buffer, round);
        was_helped = helped_bytes() > before ? 1 : 0;
        MPI_Allreduce(MPI_IN_PLACE, &was_helped, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
}

void collectives() {
    const auto part = [](Buffer& whole, int index) {
        return Bytes(whole).subspan(static_cast<std::size_t>(index) * mib, mib);
    };
    Buffer out(static_cast<std::size_t>(ranks) * mib);
    Buffer in(out.size());
    for (int root = 0; root < ranks; ++root) {
        fill(out, seed_of(rank));
        MPI_Bcast(out.data(), count_of(out), MPI_BYTE, root, MPI_COMM_WORLD);
        expect(holds(out, seed_of(root)), "MPI_Bcast");
        fill(part(out, root), seed_of(rank, root));
    }
    for (int to = 0; to < ranks; ++to) {
        fill(part(out, to), seed_of(rank, to));
    }
    MPI_Alltoall(out.data(), mib, MPI_BYTE, in.data(), mib, MPI_BYTE, MPI_COMM_WORLD);
    for (int from = 0; from < ranks; ++from) {
        expect(holds(part(in, from), seed_of(from, rank)), "MPI_Alltoall");
    }
    MPI_Allgather(out.data(), mib, MPI_BYTE, in.data(), mib, MPI_BYTE, MPI_COMM_WORLD);
    for (int from = 0; from < ranks; ++from) {
        expect(holds(part(in, from), seed_of(from, 0)), "MPI_Allgather");
    }
    std::vector<int> sums(mib / 2);
    std::iota(sums.begin(), sums.end(), rank);
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), mib / 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    int expected = ranks * (ranks - 1) / 2 - ranks;
    expect(std::ranges::all_of(sums, [&](int sum) { return sum == (expected += ranks); }),
           "MPI_Allreduce");
}

// Windows go through the functions that the transport replaces, and must not notice.
void one_sided() {
    Buffer shown(mib);
    Buffer own(mib);
    fill(shown, seed_of(rank));
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(shown.data(), mib, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Get(own.data(), mib, MPI_BYTE, partner(), 0, mib, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    expect(holds(own, seed_of(partner())), "MPI_Get");
    fill(own, seed_of(rank, 1));
    MPI_Put(own.data(), mib, MPI_BYTE, partner(), 0, mib, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    expect(holds(shown, seed_of(partner(), 1)), "MPI_Put");
    MPI_Win_free(&window);
}

void threads() {
    std::array<std::jthread, 3> workers;
    int tag = 0;
    for (auto& worker : workers) {
        worker = std::jthread([own_tag = ++tag] {
            Buffer out(mib / 2);
            Buffer in(out.size());
            for (int round = 0; round < 20; ++round) {
                exchange(out, in, own_tag, round);
            }
        });
    }
}

}  // namespace checks
