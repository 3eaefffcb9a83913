#include "analysis/trace/replay.h"

#include <algorithm>

#include "analysis/trace/exchanges.h"
#include "analysis/trace/wait_states.h"

namespace foamscope::analysis::trace {
namespace {

// Runs one lane until it needs a call that another has not reached, then that other one, and so
// on. Each call is visited once, in whatever order the ranks depend on each other.
class Replay {
public:
    /// Without a network, transfer takes no time.
    Replay(const Episode& episode, const TransferTime& network)
        : episode_(episode),
          network_(network),
          lanes_(episode.lanes.size()),
          entered_(episode.collectives.size()),
          last_entry_ns_(episode.members.size()) {
        for (std::size_t index = 0; index < lanes_.size(); ++index) {
            const auto& lane = episode.lanes[index];
            lanes_[index].begins_ns.reserve(lane.calls.size() + 1);
            lanes_[index].begins_ns.push_back(lane.calls.empty() ? lane.end_ns
                                                                 : lane.calls[0].begin_ns);
        }
    }

    std::int64_t ideal_end_ns(std::uint32_t lane) {
        push({lane, static_cast<std::uint32_t>(episode_.lanes[lane].calls.size())});
        while (!goals_.empty()) {
            if (const auto goal = goals_.back(); has_reached(goal)) {
                lanes_[goal.lane].is_running = false;
                goals_.pop_back();
            } else {
                advance(goal.lane);
            }
        }
        return lanes_[lane].begins_ns.back();
    }

private:
    struct Progress {
        std::vector<std::int64_t> begins_ns;  // Of the calls reached, and at last the lane's end.
        std::uint32_t operations_done = 0;    // Of the call reached last, as is the next.
        std::int64_t needed_ns = 0;
        bool is_running = false;
    };

    [[nodiscard]] bool has_reached(Place place) const {
        return place.call < lanes_[place.lane].begins_ns.size();
    }

    void push(Place goal) {
        lanes_[goal.lane].is_running = true;
        goals_.push_back(goal);
    }

    // Empty after making `place` the next goal. Ranks that seem to need each other were matched
    // wrongly, and go on without.
    std::optional<std::int64_t> begin_of(Place place) {
        if (has_reached(place)) {
            return lanes_[place.lane].begins_ns[place.call];
        }
        if (lanes_[place.lane].is_running) {
            return 0;
        }
        push(place);
        return std::nullopt;
    }

    std::optional<std::int64_t> last_entry_of(std::uint32_t meeting, std::uint32_t members) {
        const auto first = episode_.collectives[meeting].first_member;
        for (auto& entered = entered_[meeting]; entered < members; ++entered) {
            const auto begin_ns = begin_of(episode_.members[first + entered]);
            if (!begin_ns) {
                return std::nullopt;
            }
            last_entry_ns_[first + entered] =
                std::max(*begin_ns, entered == 0 ? 0 : last_entry_ns_[first + entered - 1]);
        }
        return last_entry_ns_[first + members - 1];
    }

    void advance(std::uint32_t index) {
        auto& progress = lanes_[index];
        const auto& lane = episode_.lanes[index];
        const auto at = progress.begins_ns.size() - 1;
        const auto& call = lane.calls[at];
        for (; progress.operations_done < call.operations; ++progress.operations_done) {
            const auto& operation = lane.operations_of(call)[progress.operations_done];
            if (const auto need = need_of(episode_, call, operation); need.last.is_known()) {
                const auto time_ns = need.members > 0
                                         ? last_entry_of(operation.meeting, need.members)
                                         : begin_of(need.last);
                if (!time_ns) {
                    return;
                }
                progress.needed_ns = std::max(progress.needed_ns, *time_ns);
            }
        }
        const auto own_ns =
            progress.begins_ns[at] + (call.is_matched ? 0 : call.end_ns - call.begin_ns);
        const auto ready_ns = std::min(std::max(own_ns, progress.needed_ns), call.end_ns);
        const auto transfer_ns = call.is_matched && network_ ? network_(lane, call) : 0;
        const auto end_ns = std::min(ready_ns + transfer_ns, call.end_ns);
        const auto next_ns = at + 1 < lane.calls.size() ? lane.calls[at + 1].begin_ns : lane.end_ns;
        progress.begins_ns.push_back(end_ns + (next_ns - call.end_ns));
        progress.operations_done = 0;
        progress.needed_ns = 0;
    }

    const Episode& episode_;
    const TransferTime& network_;
    std::vector<Progress> lanes_;
    std::vector<Place> goals_;
    std::vector<std::uint32_t> entered_;       // For each collective, how many members are known.
    std::vector<std::int64_t> last_entry_ns_;  // Of each member and those before it.
};

}  // namespace

std::int64_t time_gained_with(const Episode& episode, const TransferTime& network) {
    Replay replay(episode, network);
    std::int64_t real_ns = 0;
    std::int64_t ideal_ns = 0;
    for (std::uint32_t lane = 0; lane < episode.lanes.size(); ++lane) {
        real_ns = std::max(real_ns, episode.lanes[lane].end_ns);
        ideal_ns = std::max(ideal_ns, replay.ideal_end_ns(lane));
    }
    return real_ns - ideal_ns;
}

std::int64_t time_lost_to_transfer(const Episode& episode) { return time_gained_with(episode, {}); }

std::int64_t time_lost_between_hosts(const Episode& episode) {
    if (episode.has_one_clock) {
        return 0;
    }
    const WithinHosts network(episode);
    return time_gained_with(episode, [&](const Lane& lane, const Call& call) {
        return network.transfer_ns(lane, call);
    });
}

}  // namespace foamscope::analysis::trace
