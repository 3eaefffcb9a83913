// Where a meter books what a call moved.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "comm/intercept/tally.h"

namespace foamscope::intercept {

/// The type of an empty message may be invalid, so it is not looked at.
inline std::uint64_t bytes_of(int count, MPI_Datatype type) {
    MPI_Count size = type == MPI_DOUBLE ? sizeof(double) : 1;
    // OpenFOAM sends little else than these two.
    if (count > 0 && type != MPI_BYTE && type != MPI_DOUBLE) {
        PMPI_Type_size_x(type, &size);
    }
    return static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
}

template <bool OnOwnerThread>
struct Sink {
    static constexpr bool on_owner_thread = OnOwnerThread;

    Call call;

    static Traffic& traffic() { return OnOwnerThread ? tally.own : tally.shared; }

    static void add(std::uint64_t& counter, std::uint64_t amount) {
        if constexpr (OnOwnerThread) {
            counter += amount;
        } else {
            std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
        }
    }

    void moved(std::uint64_t bytes) const {
        auto& counters = traffic().calls[index_of(call)];
        add(counters.sizes[std::min<std::size_t>(std::bit_width(bytes), size_buckets - 1)], 1);
        add(counters.bytes, bytes);
        add(counters.messages, 1);
    }

    void sent(std::uint64_t bytes, std::uint32_t to_world_rank) const {
        moved(bytes);
        const auto peers = traffic().peers;
        if (to_world_rank < peers.size()) {
            add(peers[to_world_rank].messages, 1);
            add(peers[to_world_rank].bytes, bytes);
        }
    }
};

using OwnerSink = Sink<true>;
using SharedSink = Sink<false>;

}  // namespace foamscope::intercept
