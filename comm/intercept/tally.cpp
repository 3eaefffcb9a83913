#include "comm/intercept/tally.h"

#include <algorithm>

#include "comm/intercept/requests.h"

namespace foamscope::intercept {

constinit Tally tally;
constinit RequestTable requests;
constinit ChannelTable channels;
constinit TraceLog trace_log;

void start_tally(std::size_t world_size) {
    for (auto* traffic : {&tally.own, &tally.shared}) {
        if (traffic->peers.size() < world_size) {
            // Never freed: another thread may still be in a wrapper when the process exits.
            traffic->peers = {new PeerCounters[world_size], world_size};
        }
        traffic->calls = {};
        std::fill(traffic->peers.begin(), traffic->peers.end(), PeerCounters{});
    }
    requests.clear();
    channels.reset(world_size);
    tally.owner.store(pthread_self(), std::memory_order_release);
}

void stop_tally() {
    tally.owner.store(pthread_t{});
    tally.on_abort.store(nullptr);
    tally.deadline = std::numeric_limits<std::uint64_t>::max();
}

}  // namespace foamscope::intercept
