// The switch that puts comm/collectives behind the wrappers. Free of mpi.h.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "comm/collectives/backend.h"
#include "comm/intercept/calls.h"
#include "format/facts.h"

namespace foamscope::topology {
struct Layout;
}

namespace foamscope::monitor {

/// By collectives::Call.
inline constexpr std::array wrapped_collectives{intercept::Call::Bcast, intercept::Call::Reduce,
                                                intercept::Call::Allreduce,
                                                intercept::Call::Barrier};

struct ServedCalls {
    std::uint64_t calls = 0;
    std::uint64_t ticks = 0;  ///< Of the thread that switched the trees on.
};

/// By collectives::Call and collectives::Backend. The totals only grow.
using Served = std::array<std::array<ServedCalls, collectives::all_backends.size()>,
                          collectives::all_calls.size()>;

/// Which calls go to the trees. All ranks must have the same.
struct TreesReach {
    /// A bit for each collectives::Call. The wrappers of these calls must be linked.
    unsigned calls = ~0U;
    /// Only if no other thread can be between two collectives as they are switched on or off.
    bool all_threads = true;
};

/// Each library of ours has one. It is virtual because the function object works the preloaded
/// library's, if there is one: that lies below both sets of wrappers, so both see every call.
class Trees {
public:
    /// Collective on MPI_COMM_WORLD, and only while off. Returns nothing or, on every rank, why
    /// they stay off.
    virtual std::string switch_on(collectives::Mode mode, const topology::Layout& layout,
                                  TreesReach reach) noexcept = 0;
    /// It does not communicate, but all ranks must call it between the same two collectives.
    virtual void switch_off() noexcept = 0;

    [[nodiscard]] virtual collectives::Mode mode() const noexcept = 0;
    [[nodiscard]] virtual Served served() const noexcept = 0;
    /// The sections `collectives` and `collective_trial`; none while off.
    [[nodiscard]] virtual format::Facts facts() const = 0;

protected:
    ~Trees() = default;
};

Trees& own_trees() noexcept;

/// The preloaded library's, if this version of it is loaded; otherwise own_trees().
Trees& innermost_trees() noexcept;

/// The end of each warning that says why the trees are not used.
inline constexpr const char* trees_stay_off = ". Collectives stay with native MPI.";

}  // namespace foamscope::monitor

/// Only the preloaded library has it. Null for another version.
extern "C" foamscope::monitor::Trees* foamscope_trees(const char* version);
