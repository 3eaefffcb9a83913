// A lane's time as an unbroken sequence of computing, waiting and transfer.
#pragma once

#include <algorithm>
#include <cstdint>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

struct Segment {
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;
    Timeline::State state{};
    std::uint32_t scope = 0;
    const Call* call = nullptr;  ///< Null while computing.

    [[nodiscard]] double length_s() const { return static_cast<double>(end_ns - begin_ns) * 1e-9; }
};

/// Visits what lies between two moments, in order and cut to fit, until `visit` returns false.
void for_each_segment(const Lane& lane, std::int64_t from_ns, std::int64_t to_ns, auto visit) {
    auto now = std::max(from_ns, lane.begin_ns);
    to_ns = std::min(to_ns, lane.end_ns);
    auto call = std::ranges::upper_bound(lane.calls, now, {}, &Call::end_ns);
    auto next_scope = std::ranges::upper_bound(lane.scopes, now, {}, &ScopeChange::time_ns);
    while (now < to_ns) {
        while (call != lane.calls.end() && call->end_ns <= now) {
            ++call;
        }
        while (next_scope != lane.scopes.end() && next_scope->time_ns <= now) {
            ++next_scope;
        }
        Segment segment{now, to_ns};
        if (call != lane.calls.end() && call->begin_ns <= now) {
            const auto wait_end_ns = call->begin_ns + call->wait_ns;
            const bool waits = now < wait_end_ns;
            segment = {now, std::min(to_ns, waits ? wait_end_ns : call->end_ns),
                       waits ? Timeline::State::wait : Timeline::State::transfer, call->scope,
                       &*call};
        } else {
            segment.scope = std::prev(next_scope)->scope;
            segment.end_ns =
                std::min({to_ns, call == lane.calls.end() ? to_ns : call->begin_ns,
                          next_scope == lane.scopes.end() ? to_ns : next_scope->time_ns});
        }
        if (!visit(segment)) {
            return;
        }
        now = segment.end_ns;
    }
}

}  // namespace foamscope::analysis::trace
