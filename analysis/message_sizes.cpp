#include "analysis/message_sizes.h"

#include <algorithm>

#include "analysis/particles.h"
#include "analysis/transport_speed.h"

namespace foamscope::analysis {
namespace {

std::optional<std::uint64_t> mean_within_hosts(const Profile& profile) {
    std::map<std::uint32_t, std::string_view> hosts;
    for (const auto& [number, rank] : profile.traced_ranks) {
        hosts[rank.world_rank] = rank.host;
    }
    Sent local;
    for (const auto& [number, rank] : profile.ranks) {
        const auto host = fact(rank.facts, "host").value_or("");
        for (const auto& [peer, sent] : rank.peers) {
            if (!host.empty() && hosts[peer] == host) {
                local.messages += sent.messages;
                local.bytes += sent.bytes;
            }
        }
    }
    return local.messages > 0 ? std::optional(local.bytes / local.messages) : std::nullopt;
}

// These have no size of their own, and finish what other calls began.
bool completes_requests(std::string_view call) {
    return call.starts_with("MPI_Wait") || call.starts_with("MPI_Test");
}

bool makes_requests(std::string_view call) {
    return call.starts_with("MPI_I") || call.starts_with("MPI_Start");
}

}  // namespace

MessageSizes message_sizes_of(const Profile& profile,
                              const std::function<bool(const std::string&)>& is_left_out) {
    MessageSizes found{mean_within_hosts(profile), {}, 0, {}};
    double all = 0;
    double large = 0;
    for (const auto& [name, sums] : profile.calls) {
        if (is_packing_call(name)) {
            continue;
        }
        // An all-to-all's size is that of its blocks for all ranks together.
        const auto blocks = name.find("lltoall") == std::string::npos ? 1 : profile.rank_count;
        const bool counts = !is_left_out || !is_left_out(name);
        double most_bytes = 0;
        for (std::size_t bucket = 0; bucket < sums.sizes.size(); ++bucket) {
            const auto messages = static_cast<double>(sums.sizes[bucket]);
            all += messages;
            if (const auto [least, most] = bytes_of_bucket(bucket);
                counts && least >= blocks * large_message_from) {
                large += messages;
                most_bytes += messages * static_cast<double>(most.value_or(sums.bytes));
            }
        }
        if (most_bytes > 0) {
            found.most_large_bytes += most_bytes;
            found.calls_with_large.push_back(name);
        }
    }
    if (std::ranges::any_of(found.calls_with_large, makes_requests)) {
        for (const auto& [name, sums] : profile.calls) {
            if (completes_requests(name)) {
                found.calls_with_large.push_back(name);
            }
        }
    }
    if (all > 0) {
        found.large_share = large / all;
    }
    return found;
}

}  // namespace foamscope::analysis
