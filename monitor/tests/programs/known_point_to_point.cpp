// Messages go round the ring. Every receive buffer is larger than its message.
#include <array>

#include "monitor/tests/programs/known_traffic.h"

namespace {

constexpr int room = 100;

#define TO_NEXT(ints) s.out.data(), ints, MPI_INT, s.next, 0, MPI_COMM_WORLD
#define FROM_PREVIOUS(slot) \
    &s.in[std::size_t{slot} * room], room, MPI_INT, s.previous, 0, MPI_COMM_WORLD

void send_in_every_mode(Script& s) {
    std::array<MPI_Request, 12> requests{};
    for (unsigned slot = 0; slot < 8; ++slot) {
        CALL(4 * static_cast<int>(slot + 1), Irecv, FROM_PREVIOUS(slot), &requests[slot]);
    }
    CALL(0, Barrier, MPI_COMM_WORLD);
    CALL(s.to(s.next, 4), Send, TO_NEXT(1));
    CALL(s.to(s.next, 8), Bsend, TO_NEXT(2));
    CALL(s.to(s.next, 12), Ssend, TO_NEXT(3));
    CALL(s.to(s.next, 16), Rsend, TO_NEXT(4));
    CALL(s.to(s.next, 20), Isend, TO_NEXT(5), &requests[8]);
    CALL(s.to(s.next, 24), Ibsend, TO_NEXT(6), &requests[9]);
    CALL(s.to(s.next, 28), Issend, TO_NEXT(7), &requests[10]);
    CALL(s.to(s.next, 32), Irsend, TO_NEXT(8), &requests[11]);
    CALL(0, Waitall, 12, requests.data(), MPI_STATUSES_IGNORE);
}

void receive_in_every_way(Script& s) {
    MPI_Status status;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    int flag = 0;
    for (const int ints : {9, 10, 11, 0}) {
        CALL(s.to(s.next, 4 * ints), Bsend, TO_NEXT(ints));
    }
    CALL(0, Probe, s.previous, 0, MPI_COMM_WORLD, &status);
    CALL(0, Iprobe, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, &status);
    CALL(36, Recv, FROM_PREVIOUS(0), MPI_STATUS_IGNORE);
    CALL(0, Mprobe, s.previous, 0, MPI_COMM_WORLD, &message, &status);
    CALL(40, Mrecv, s.in.data(), room, MPI_INT, &message, &status);
    for (flag = 0; flag == 0;) {
        CALL(0, Improbe, s.previous, 0, MPI_COMM_WORLD, &flag, &message, &status);
    }
    CALL(44, Imrecv, s.in.data(), room, MPI_INT, &message, &request);
    CALL(0, Wait, &request, &status);
    CALL(0, Recv, FROM_PREVIOUS(0), &status);
    CALL(s.to(s.next, 48), Sendrecv, s.out.data(), 12, MPI_INT, s.next, 0, FROM_PREVIOUS(0),
         &status);
}

void complete_in_every_way(Script& s) {
    for (int way = 0; way < 7; ++way) {
        std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        std::array<int, 2> indices{};
        int flag = 0;
        CALL(4 * (20 + way), Irecv, FROM_PREVIOUS(0), &requests[1]);
        CALL(0, Request_get_status, requests[1], &flag, MPI_STATUS_IGNORE);
        CALL(s.to(s.next, 4 * (20 + way)), Send, TO_NEXT(20 + way));
        while (requests[1] != MPI_REQUEST_NULL) {
            switch (way) {
            case 0:
                CALL(0, Wait, &requests[1], MPI_STATUS_IGNORE);
                break;
            case 1:
                CALL(0, Test, &requests[1], &flag, MPI_STATUS_IGNORE);
                break;
            case 2:
                CALL(0, Waitany, 2, requests.data(), indices.data(), MPI_STATUS_IGNORE);
                break;
            case 3:
                CALL(0, Testany, 2, requests.data(), indices.data(), &flag, MPI_STATUS_IGNORE);
                break;
            case 4:
                CALL(0, Testall, 2, requests.data(), &flag, MPI_STATUSES_IGNORE);
                break;
            case 5:
                CALL(0, Waitsome, 2, requests.data(), &flag, indices.data(), MPI_STATUSES_IGNORE);
                break;
            default:
                CALL(0, Testsome, 2, requests.data(), &flag, indices.data(), MPI_STATUSES_IGNORE);
            }
        }
    }
}

void use_persistent_requests(Script& s) {
    std::array<MPI_Request, 8> requests{};
    for (unsigned slot = 0; slot < 4; ++slot) {
        CALL(0, Recv_init, FROM_PREVIOUS(slot), &requests[slot]);
    }
    CALL(0, Send_init, TO_NEXT(1), &requests[4]);
    CALL(0, Bsend_init, TO_NEXT(2), &requests[5]);
    CALL(0, Ssend_init, TO_NEXT(3), &requests[6]);
    CALL(0, Rsend_init, TO_NEXT(4), &requests[7]);
    for (int round = 0; round < 3; ++round) {
        CALL(4 + 8 + 12 + 16, Startall, 4, requests.data());
        CALL(0, Barrier, MPI_COMM_WORLD);
        for (unsigned mode = 0; mode < 4; ++mode) {
            CALL(s.to(s.next, 4 * static_cast<int>(mode + 1)), Start, &requests[4 + mode]);
        }
        CALL(0, Waitall, 8, requests.data(), MPI_STATUSES_IGNORE);
        CALL(0, Waitall, 8, requests.data(), MPI_STATUSES_IGNORE);
    }
    for (auto& request : requests) {
        CALL(0, Request_free, &request);
    }
}

void use_the_odd_cases(Script& s) {
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(0, Send, s.out.data(), 5, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    CALL(0, Recv, s.in.data(), 5, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CALL(0, Irecv, s.in.data(), 5, MPI_INT, s.previous, 999, MPI_COMM_WORLD, &request);
    CALL(0, Cancel, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);

    // Six ints with gaps: the bytes are those of the data, not of its extent.
    MPI_Datatype strided = MPI_DATATYPE_NULL;
    MPI_Type_vector(3, 2, 10, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    CALL(2 * 24, Irecv, s.in.data(), 5, strided, s.previous, 0, MPI_COMM_WORLD, &request);
    CALL(s.to(s.next, 2 * 24), Send, s.out.data(), 2, strided, s.next, 0, MPI_COMM_WORLD);
    MPI_Type_free(&strided);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
}

// Padding does not count. Each type is freed before the next is made, which gets its handle.
void send_structs(Script& s) {
    const std::array lengths{1, 1, 1};
    const std::array<MPI_Aint, 3> offsets{0, 8, 16};
    const std::array<MPI_Datatype, 3> types{MPI_INT, MPI_DOUBLE, MPI_CHAR};
    for (const auto& [members, size] : {std::pair{3, 13}, {1, 4}, {2, 12}}) {
        MPI_Datatype tight = MPI_DATATYPE_NULL;
        MPI_Datatype padded = MPI_DATATYPE_NULL;
        MPI_Type_create_struct(members, lengths.data(), offsets.data(), types.data(), &tight);
        MPI_Type_create_resized(tight, 0, MPI_Aint{8} * members, &padded);
        MPI_Type_commit(&padded);
        MPI_Request request = MPI_REQUEST_NULL;
        CALL(7 * size, Irecv, s.in.data(), 9, padded, s.previous, 0, MPI_COMM_WORLD, &request);
        CALL(s.to(s.next, 7 * size), Send, s.out.data(), 7, padded, s.next, 0, MPI_COMM_WORLD);
        CALL(0, Wait, &request, MPI_STATUS_IGNORE);
        CALL(5 * size, Bcast, s.in.data(), 5, padded, 0, MPI_COMM_WORLD);

        std::array<char, room> packed{};
        int used = 0;
        CALL(4, Pack, s.out.data(), 1, MPI_INT, packed.data(), room, &used, MPI_COMM_WORLD);
        CALL(3 * size, Pack, s.out.data(), 3, padded, packed.data(), room, &used, MPI_COMM_WORLD);
        CALL(s.to(s.next, 4 + 3 * size), Sendrecv_replace, packed.data(), used, MPI_PACKED, s.next,
             0, s.previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        int at = 0;
        CALL(4, Unpack, packed.data(), used, &at, s.in.data(), 1, MPI_INT, MPI_COMM_WORLD);
        CALL(3 * size, Unpack, packed.data(), used, &at, s.in.data(), 3, padded, MPI_COMM_WORLD);
        MPI_Type_free(&tight);
        MPI_Type_free(&padded);
    }
}

}  // namespace

void run_point_to_point(Script& s) {
    std::vector<char> buffer(std::size_t{1} << 16U);
    int size = static_cast<int>(buffer.size());
    MPI_Buffer_attach(buffer.data(), size);
    send_in_every_mode(s);
    receive_in_every_way(s);
    complete_in_every_way(s);
    use_persistent_requests(s);
    use_the_odd_cases(s);
    send_structs(s);
    void* detached = nullptr;
    CALL(0, Buffer_detach, &detached, &size);
}
