// Memory that the ranks of one host share.
//
// It is an anonymous file (memfd), which the others open through /proc. So it needs no room in
// /dev/shm, and the kernel takes it back however the ranks end.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "comm/collectives/messages.h"

namespace foamscope::collectives {

/// For each process. Further communicators use messages inside the host as well.
inline constexpr int max_shared_memories = 16;

struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* memory) const noexcept;
};
using SharedMemory = std::unique_ptr<std::byte, Unmap>;

/// Collective on `comm`. `mates` are its ranks on this host, and this one is `mates[seat]`. Gives
/// `bytes_each` of zeros for each mate; or nothing, if it is alone or any rank of `comm` failed.
SharedMemory share_memory(MPI_Comm comm, const Wire& wire, std::span<const Address> mates,
                          std::size_t seat, std::size_t bytes_each);

}  // namespace foamscope::collectives
