// What the Open MPI component shows to the rest of foamscope in its process. Nothing to link.
#pragma once

#include <atomic>

#include "comm/transport/engine_kind.h"

namespace foamscope::transport {

/// Counts since MPI started, each only growing.
struct Moved {
    std::atomic<std::uint64_t> messages;      ///< That this rank received through the engine.
    std::atomic<std::uint64_t> bytes;         ///< Of those messages.
    std::atomic<std::uint64_t> helped_bytes;  ///< Of those bytes, what their senders copied.
};

/// It stays valid until the process ends.
struct Status {
    Mode mode = Mode::native;  ///< As asked for; native unless the component is at work.
    /// A message goes to the first engine whose size it reaches, and else takes MPI's own path. An
    /// engine that is absent, forbidden or has failed has `never`.
    ByEngine<std::atomic<std::uint64_t>> min_bytes{never, never, never};
    /// From this size, what no engine takes goes through MPI's queues, and not by its single copy.
    std::atomic<std::uint64_t> two_copies_from = never;
    bool is_measured = false;  ///< Whether those sizes were measured at the start of this run.
    ByEngine<Moved> moved{};
    /// Why the transport does less than was asked, as a sentence; or empty. Set within MPI_Init.
    std::array<char, 512> shortfall{};
};

inline void set_shortfall(Status& status, std::string_view sentence) {
    status.shortfall.fill('\0');
    sentence.copy(status.shortfall.data(), status.shortfall.size() - 1);
}

inline constexpr const char* component_file = "mca_btl_foamscope.so";

/// The component exports `extern "C" Status* foamscope_transport(const char* version)`, which is
/// null for another FOAMSCOPE_VERSION.
inline constexpr const char* status_symbol = "foamscope_transport";

}  // namespace foamscope::transport
