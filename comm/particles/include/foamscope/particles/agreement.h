// What the ranks settle when an Exchange is made. Whatever is wrong, all of them throw: one alone
// would leave the others waiting.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "handle.h"
#include "layout.h"
#include "options.h"

namespace foamscope::particles::detail {

/// A copy of `comm`, on which no message of the user's can match ours.
inline Owned<MPI_Comm> private_copy_of(MPI_Comm comm) {
    require_mpi();
    int is_inter = 0;
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_test_inter(comm, &is_inter);
    }
    if (comm == MPI_COMM_NULL || is_inter != 0) {
        throw Error("the communicator is null, or an intercommunicator");
    }
    MPI_Comm copy = MPI_COMM_NULL;
    if (MPI_Comm_dup(comm, &copy) != MPI_SUCCESS) {
        throw Error("MPI cannot make another communicator");
    }
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
    return {copy, MPI_Comm_free};
}

struct Proposal {
    Options options;
    Layout layout;
    std::size_t struct_bytes = 0;
    bool is_trivially_copyable = false;
};

struct Terms {
    Method method = Method::automatic;
    std::size_t per_message = 1;  ///< The most particles in one.
    /// Raw bytes are those of the described members, not of whole structs.
    bool is_compact = false;
};

/// The least and the greatest value of any rank.
struct Range {
    std::uint64_t least = 0;
    std::uint64_t most = 0;

    [[nodiscard]] bool is_agreed() const { return least == most; }
};

inline Range range_of(std::uint64_t value, MPI_Comm comm) {
    // Some MPIs compare unsigned values as signed.
    const auto mine = static_cast<std::int64_t>(value >> 63U == 0 ? value : ~value);
    std::array<std::int64_t, 2> ends{-mine, mine};
    MPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_INT64_T, MPI_MAX, comm);
    return {static_cast<std::uint64_t>(-ends[0]), static_cast<std::uint64_t>(ends[1])};
}

inline Terms agree(const Proposal& mine, MPI_Comm comm) {
    if (!range_of(mine.layout.signature, comm).is_agreed()) {
        throw Error("the ranks describe different members");
    }
    auto method = mine.options.method;
    if (!range_of(static_cast<std::uint64_t>(method), comm).is_agreed()) {
        throw Error("the ranks ask for different methods");
    }
    const bool is_copyable = range_of(mine.is_trivially_copyable ? 1 : 0, comm).least == 1;
    const bool is_alike = range_of(mine.layout.image, comm).is_agreed();
    if (method == Method::bytes && !(is_copyable && is_alike)) {
        throw Error(is_copyable ? "raw bytes are not safe: the ranks lay the struct out differently"
                                : "raw bytes are not safe: the struct is not trivially copyable");
    }
    if (method == Method::automatic) {
        method = is_copyable && is_alike ? Method::bytes : Method::datatype;
    }
    const bool has_other_members = range_of(mine.layout.has_other_members ? 1 : 0, comm).most == 1;
    const auto bytes = std::min(mine.options.max_message_bytes, Options::largest_message);
    return {method, range_of(std::max<std::size_t>(bytes / mine.struct_bytes, 1), comm).least,
            method == Method::bytes && has_other_members};
}

/// In rising order, each once, and without this rank.
struct Neighbours {
    std::vector<int> destinations;
    std::vector<int> sources;  ///< Those who have this rank as a destination.
};

inline Neighbours meet(const std::vector<int>& named, int own_rank, int ranks, MPI_Comm comm) {
    constexpr char mistaken = 2;
    std::vector<char> told(static_cast<std::size_t>(ranks));
    std::string mistake;
    for (const int rank : named) {
        if (rank >= 0 && rank < ranks) {
            told[static_cast<std::size_t>(rank)] = 1;
        } else if (rank != MPI_PROC_NULL) {
            mistake = std::to_string(rank) + ", ";
        }
    }
    if (!mistake.empty()) {
        std::fill(told.begin(), told.end(), mistaken);
    }
    std::vector<char> heard(told.size());
    MPI_Alltoall(told.data(), 1, MPI_CHAR, heard.data(), 1, MPI_CHAR, comm);

    Neighbours neighbours;
    for (int rank = 0; rank < ranks; ++rank) {
        const auto at = static_cast<std::size_t>(rank);
        if (heard[at] == mistaken) {
            throw Error("rank " + std::to_string(rank) + " names a neighbour " +
                        (rank == own_rank ? mistake : "") + "which is not among the " +
                        std::to_string(ranks) + " ranks");
        }
        if (rank != own_rank && told[at] != 0) {
            neighbours.destinations.push_back(rank);
        }
        if (rank != own_rank && heard[at] != 0) {
            neighbours.sources.push_back(rank);
        }
    }
    return neighbours;
}

}  // namespace foamscope::particles::detail
