#include "analysis/trace/timeline.h"

#include <array>

#include "analysis/trace/segments.h"

namespace foamscope::analysis::trace {
namespace {

struct Stretch {
    const Lane* lane;
    std::int64_t begin_ns;
    std::int64_t end_ns;
    double compute_s = 0;
};

std::vector<Stretch> stretches_of(const Episode& episode, std::uint64_t window,
                                  const Range<std::uint32_t>& ranks) {
    std::vector<Stretch> stretches;
    for (const auto& lane : episode.lanes) {
        Stretch stretch{&lane, lane.begin_ns, lane.end_ns};
        const auto at = std::ranges::find(lane.windows, window, &WindowStart::window);
        if (!ranks.contains(lane.rank) || (episode.of_steps && at == lane.windows.end())) {
            continue;
        }
        if (episode.of_steps) {
            stretch.begin_ns = at->time_ns;
            stretch.end_ns = at + 1 == lane.windows.end() ? lane.end_ns : (at + 1)->time_ns;
        }
        for_each_segment(lane, stretch.begin_ns, stretch.end_ns, [&](const Segment& segment) {
            stretch.compute_s += segment.call == nullptr ? segment.length_s() : 0;
            return true;
        });
        stretches.push_back(stretch);
    }
    return stretches;
}

std::vector<Stretch> telling(std::vector<Stretch> all) {
    constexpr auto at_each_end = Timeline::max_ranks / 4;
    constexpr auto spread = Timeline::max_ranks - 2 * at_each_end;
    if (all.size() <= Timeline::max_ranks) {
        return all;
    }
    std::vector<Stretch> shown;
    shown.reserve(Timeline::max_ranks);
    for (std::size_t index = 0; index < spread; ++index) {
        shown.push_back(all[index * all.size() / spread]);
    }
    std::ranges::stable_sort(all, {}, &Stretch::compute_s);
    shown.insert(shown.end(), all.begin(), all.begin() + at_each_end);
    shown.insert(shown.end(), all.end() - at_each_end, all.end());
    return shown;
}

// Segments that are too short to see become one, in the state that most of their time is in.
std::vector<Segment> coarsened(const Stretch& stretch) {
    std::vector<Segment> fine;
    for_each_segment(*stretch.lane, stretch.begin_ns, stretch.end_ns, [&](const Segment& segment) {
        fine.push_back(segment);
        return true;
    });
    if (fine.size() <= Timeline::max_spans) {
        return fine;
    }
    const auto least_ns = (stretch.end_ns - stretch.begin_ns) /
                              static_cast<std::int64_t>(Timeline::max_spans / 2 - 1) +
                          1;
    const auto length = [](const Segment& segment) { return segment.end_ns - segment.begin_ns; };
    std::vector<Segment> coarse;
    for (auto at = fine.begin(); at != fine.end();) {
        const auto begin_ns = at->begin_ns;
        std::array<std::int64_t, 3> sums{};
        std::array<Segment, 3> longest{};
        do {
            const auto state = static_cast<std::size_t>(at->state);
            sums[state] += length(*at);
            longest[state] = std::ranges::max(longest[state], *at, {}, length);
            ++at;
        } while (at != fine.end() && at->begin_ns - begin_ns < least_ns && length(*at) < least_ns);
        auto merged =
            longest[static_cast<std::size_t>(std::ranges::max_element(sums) - sums.begin())];
        merged.begin_ns = begin_ns;
        merged.end_ns = std::prev(at)->end_ns;
        coarse.push_back(merged);
    }
    return coarse;
}

}  // namespace

Timeline timeline_of(const Episode& episode, std::uint64_t window,
                     const Range<std::uint32_t>& ranks) {
    const auto shown = telling(stretches_of(episode, window, ranks));
    Timeline timeline;
    if (shown.empty()) {
        return timeline;
    }
    const auto origin_ns = std::ranges::min(shown, {}, &Stretch::begin_ns).begin_ns;
    const auto since = [&](std::int64_t ns) { return static_cast<double>(ns - origin_ns) * 1e-9; };
    timeline.length_s = since(std::ranges::max(shown, {}, &Stretch::end_ns).end_ns);
    for (const auto& stretch : shown) {
        auto& spans = timeline.ranks[stretch.lane->rank];
        spans.clear();
        for (const auto& [begin_ns, end_ns, state, scope, call] : coarsened(stretch)) {
            spans.push_back({since(begin_ns), since(end_ns), state, scope,
                             call == nullptr ? "" : episode.names[call->name],
                             call != nullptr && state == Timeline::State::wait
                                 ? episode.lanes[call->cause.lane].rank
                                 : 0});
        }
    }
    return timeline;
}

}  // namespace foamscope::analysis::trace
