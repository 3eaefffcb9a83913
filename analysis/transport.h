// Whether the single-copy transport served this run, or would pay.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/message_sizes.h"
#include "analysis/trace/waits.h"
#include "analysis/transport_use.h"

namespace foamscope::analysis {

enum class TransportVerdict : std::uint8_t { unknown, would_not_help, would_help, unused, served };

/// Why it would not help, or was not used.
enum class Obstacle : std::uint8_t {
    unsupported_mpi,
    no_engine,
    between_hosts,
    too_small,
    shared_cores,
    both_busy,
    too_little_time
};

std::string_view name_of(TransportVerdict verdict);
std::string_view name_of(Obstacle obstacle);

struct Transport {
    std::optional<TransportUse> use;  ///< Empty unless the component was loaded.
    MessageSizes sizes;
    std::optional<TransferKinds> transfer;  ///< The mean rank's. Empty without traces.
    std::optional<double> gain_s;           ///< An estimate. Empty unless it could be switched on.
    TransportVerdict verdict = TransportVerdict::unknown;
    std::optional<Obstacle> obstacle;
    std::string reason;  ///< The verdict, in sentences.
};

/// What goes between mpirun's flags and the program to switch it on.
inline constexpr std::string_view transport_wrapper = "foamscope run --transport auto --";

/// Empty for a serial run, and for one without a measured span.
std::optional<Transport> transport_of(const Profile& profile, const Overview& overview,
                                      const std::optional<Waits>& waits);

}  // namespace foamscope::analysis
