#include "analysis/trace/causes.h"

namespace foamscope::analysis::trace {
namespace {

// Thousands of ranks may wait through the same long stretch of one rank's calls. Beyond these
// limits, the rest of a wait is charged to the place that the search has got to.
constexpr int max_segments = 256;
constexpr int max_depth = 32;

class Blamer {
public:
    Blamer(const Episode& episode, std::vector<Blame>& blames)
        : episode_(episode), blames_(blames) {}

    void follow(std::uint32_t index, std::int64_t from_ns, std::int64_t to_ns, int depth) {
        const auto& lane = episode_.lanes[index];
        if (from_ns < lane.begin_ns) {
            charge_untraced(index, std::min(to_ns, lane.begin_ns) - from_ns);
        }
        for_each_segment(lane, from_ns, to_ns, [&](const Segment& segment) {
            if (--segments_left_ < 0) {
                charge(index, segment.scope, to_ns - segment.begin_ns);
                return false;
            }
            if (segment.state == Timeline::State::wait && depth < max_depth) {
                follow(segment.call->cause.lane, segment.begin_ns, segment.end_ns, depth + 1);
            } else {
                charge(index, segment.scope, segment.end_ns - segment.begin_ns);
            }
            return true;
        });
    }

private:
    void charge(std::uint32_t lane, std::uint32_t scope, std::int64_t time_ns) {
        if (blames_.empty() || blames_.back().lane != lane || blames_.back().scope != scope) {
            blames_.push_back({lane, scope, 0});
        }
        blames_.back().time_s += static_cast<double>(time_ns) * 1e-9;
    }

    // The partner was still in the step before the episode. That will have ended as steps do,
    // which the episode's own end shows.
    void charge_untraced(std::uint32_t index, std::int64_t time_ns) {
        const auto& lane = episode_.lanes[index];
        const auto from_ns = lane.end_ns - time_ns;
        if (episode_.of_steps && !episode_.is_cut && from_ns >= lane.windows.back().time_ns) {
            for_each_segment(lane, from_ns, lane.end_ns, [&](const Segment& segment) {
                charge(index, segment.scope, segment.end_ns - segment.begin_ns);
                time_ns -= segment.end_ns - segment.begin_ns;
                return --segments_left_ > 0;
            });
        }
        if (time_ns > 0) {
            charge(index, lane.scopes.front().scope, time_ns);
        }
    }

    const Episode& episode_;
    std::vector<Blame>& blames_;
    int segments_left_ = max_segments;
};

}  // namespace

void blame_wait(const Episode& episode, const Call& call, std::vector<Blame>& blames) {
    blames.clear();
    Blamer(episode, blames).follow(call.cause.lane, call.begin_ns, call.begin_ns + call.wait_ns, 0);
}

void for_each_critical_segment(const Episode& episode,
                               const std::function<void(const Lane&, const Segment&)>& visit) {
    const auto* lane = &*std::ranges::max_element(episode.lanes, {}, &Lane::end_ns);
    auto now = lane->end_ns;
    // With wrong partners, the path could go round and round at one moment.
    for (std::size_t hops_at_once = 0; hops_at_once <= episode.lanes.size();) {
        auto call = std::make_reverse_iterator(
            std::ranges::lower_bound(lane->calls, now, {}, &Call::begin_ns));
        call = std::find_if(call, lane->calls.rend(), [](const Call& c) { return c.wait_ns > 0; });
        const bool is_first = call == lane->calls.rend();
        const auto from_ns =
            is_first ? lane->begin_ns : std::min(now, call->begin_ns + call->wait_ns);
        for_each_segment(*lane, from_ns, now, [&](const Segment& segment) {
            visit(*lane, segment);
            return true;
        });
        if (is_first) {
            return;
        }
        hops_at_once = from_ns == now ? hops_at_once + 1 : 0;
        now = from_ns;
        lane = &episode.lanes[call->cause.lane];
    }
}

}  // namespace foamscope::analysis::trace
