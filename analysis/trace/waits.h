// What the traces say about waiting, extended to the whole run.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/metrics.h"
#include "analysis/profile.h"
#include "analysis/progress.h"

namespace foamscope::analysis {

enum class WaitKind : std::uint8_t { late_sender, late_receiver, collective, late_broadcast };
inline constexpr std::size_t wait_kinds = 4;

/// "late_sender", "late_receiver", "wait_at_collective", "late_broadcast".
std::string_view name_of(WaitKind kind);

struct RankWaits {
    std::array<double, wait_kinds> kind_s{};
    double wait_s = 0;           ///< The rest of the rank's MPI time is transfer.
    double caused_s = 0;         ///< The waiting of all others that goes back to this rank.
    double critical_path_s = 0;  ///< The part of the critical path that runs here.
    /// Parts of wait_s by culprit, largest first. Empty unless WaitLimits::culprits asks for them.
    std::vector<std::pair<std::uint32_t, double>> culprits = {};
};

/// One scope, without its children. The first two are sums over ranks.
struct ScopeWaits {
    double wait_s = 0;    ///< Spent waiting here.
    double caused_s = 0;  ///< Others waited while the late rank was here.
    double critical_path_s = 0;
};

/// One call, summed over ranks.
struct CallWaits {
    std::array<double, wait_kinds> kind_s{};
    double wait_s = 0;
    double transfer_s = 0;
    double one_way_s = 0;    ///< Of transfer_s, as in TransferKinds.
    bool has_large = false;  ///< Whether a trace has it with a message that the transport takes.
};

/// One rank's waiting for another. If the partner was itself waiting, the culprit is the rank at
/// the end of that chain.
struct WaitState {
    WaitKind kind{};
    std::uint32_t rank = 0;
    std::string call;
    std::uint32_t scope = 0;  ///< An index into Profile::scopes, as is culprit_scope.
    std::uint32_t culprit = 0;
    std::uint32_t culprit_scope = 0;
    double time_s = 0;
};

/// One typical window, reduced to what a picture can show.
struct Timeline {
    enum class State : std::uint8_t { compute, transfer, wait };
    struct Span {
        double begin_s = 0;  ///< From the start of the window.
        double end_s = 0;
        State state{};
        std::uint32_t scope = 0;
        std::string call;           ///< Empty for compute.
        std::uint32_t culprit = 0;  ///< For a wait: the partner that came late.
    };
    static constexpr std::size_t max_ranks = 32;
    static constexpr std::size_t max_spans = 2000;  ///< For each rank; shorter ones are merged.

    std::optional<std::int64_t> step;
    double length_s = 0;
    std::map<std::uint32_t, std::vector<Span>> ranks;
};

struct TraceCoverage {
    std::uint64_t windows = 0;  ///< Steps or slices that were analysed.
    std::uint64_t events = 0;
    double time_share = 0;     ///< Of the run's wall time.
    double matched_share = 0;  ///< Of the analysed MPI time: that whose partners were found.
    bool estimated = true;     ///< Unless all of the run was analysed.
    /// Sentences for the reader: how much was traced, and how figures were extended.
    std::string method;
    std::uint32_t clocks = 1;
    std::optional<double> max_clock_offset_s;  ///< Empty with one clock, as is the next.
    std::optional<double> max_clock_drift;     ///< Seconds per second.
};

/// A point-to-point message's transfer time is the first, and the second for each byte.
struct Prices {
    double message_s = 0;
    double byte_s = 0;
};

/// Transfer time, by what the single-copy transport could do about it.
struct TransferKinds {
    double between_hosts_s = 0;
    double small_s = 0;      ///< Within hosts, as are the next two, which are of large messages.
    double both_busy_s = 0;  ///< The sender was computing, or had messages of its own to copy.
    double one_way_s = 0;    ///< The sender was idle, and could have copied half.
    double saved_s = 0;      ///< The part of one_way_s that the transport would take off.

    TransferKinds& operator+=(const TransferKinds& other) {
        between_hosts_s += other.between_hosts_s;
        small_s += other.small_s;
        both_busy_s += other.both_busy_s;
        one_way_s += other.one_way_s;
        saved_s += other.saved_s;
        return *this;
    }

    TransferKinds operator*(double factor) const {
        return {between_hosts_s * factor, small_s * factor, both_busy_s * factor,
                one_way_s * factor, saved_s * factor};
    }
};

struct Waits {
    static constexpr std::size_t max_states = 200;

    TraceCoverage coverage;
    double wait_s = 0;  ///< Mean over the selected ranks, as is kind_s.
    std::array<double, wait_kinds> kind_s{};
    /// The selected ranks that have traces. Their waits are all that the sums below hold.
    std::map<std::uint32_t, RankWaits> ranks;
    std::vector<ScopeWaits> scopes;  ///< One for each of Profile::scopes.
    std::map<std::string, CallWaits> calls;
    std::vector<WaitState> states;  ///< The largest, first.
    /// The critical path's two parts, which add up to the run time.
    double critical_compute_s = 0;
    double critical_mpi_s = 0;
    std::optional<double> serialisation;
    std::optional<double> transfer;
    /// The share of the run that would go if point-to-point messages stayed within hosts.
    double between_hosts_share = 0;
    std::optional<Prices> prices;  ///< Between hosts, if there are several.
    TransferKinds transfer_kinds;  ///< Means over the selected ranks.
    double transport_gain_s = 0;   ///< How much sooner the run would end with that transport.
    Timeline timeline;
};

/// Some 100 bytes of memory each, and 0.4 microseconds.
inline constexpr std::uint64_t default_event_limit = 4'000'000;

struct WaitLimits {
    /// About so many are read at most, from windows spread over the run.
    std::uint64_t events = default_event_limit;
    /// Each rank keeps so many of its largest culprits and, unless this is 0, those it sent to.
    std::size_t culprits = 0;
};

/// Empty if no window was traced on all ranks. Damage that it meets is added to the profile's
/// problems.
std::optional<Waits> analyse_waits(Profile& profile, const Overview& overview,
                                   const WaitLimits& limits, const Progress& progress);

}  // namespace foamscope::analysis
