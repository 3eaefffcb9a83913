#include "analysis/trace/episodes.h"

#include <algorithm>

#include "analysis/trace/clocks.h"
#include "analysis/trace/episode_reader.h"
#include "analysis/trace/matching.h"
#include "analysis/trace/wait_states.h"

namespace foamscope::analysis::trace {
namespace {

// The lanes of a cut episode stop at different moments. What lies beyond the earliest has no
// partners.
void trim(Episode& episode) {
    const auto end_ns = std::ranges::min_element(episode.lanes, {}, &Lane::end_ns)->end_ns;
    for (auto& lane : episode.lanes) {
        lane.end_ns = std::max(end_ns, lane.begin_ns);
        std::erase_if(lane.calls, [&](const Call& call) { return call.end_ns > lane.end_ns; });
        lane.operations.resize(lane.calls.empty() ? 0
                                                  : lane.calls.back().first_operation +
                                                        lane.calls.back().operations);
        const auto is_beyond = [&](const auto& moment) { return moment.time_ns > lane.end_ns; };
        std::erase_if(lane.scopes, is_beyond);
        std::erase_if(lane.windows, is_beyond);
    }
    episode.last_window = episode.first_window;
    for (const auto& lane : episode.lanes) {
        episode.last_window = std::max(episode.last_window, lane.windows.back().window);
    }
}

}  // namespace

Reading for_each_episode(const Profile& profile, std::uint64_t event_limit,
                         const Progress& progress,
                         const std::function<void(const Episode&)>& visit) {
    const auto plan = plan_episodes(profile, event_limit);
    double all_events = 1;
    for (const auto& planned : plan.episodes) {
        all_events += static_cast<double>(planned.events);
    }
    EpisodeReader reader(profile);
    ClockAligner clocks;
    double done_events = 0;
    for (const auto& planned : plan.episodes) {
        if (progress) {
            progress("Reading traces", done_events / all_events);
        }
        done_events += static_cast<double>(planned.events);
        if (auto episode = reader.read(planned)) {
            match_partners(*episode);
            clocks.align(*episode);
            if (episode->is_cut) {
                trim(*episode);
                match_partners(*episode);
            }
            find_waits(*episode);
            visit(*episode);
        }
    }
    Reading reading{plan.traced_windows,   plan.hit_limit,     reader.clocks(),
                    clocks.max_offset_s(), clocks.max_drift(), {}};
    if (auto problem = reader.problem(); !problem.empty()) {
        reading.problems.push_back(std::move(problem));
    }
    return reading;
}

}  // namespace foamscope::analysis::trace
