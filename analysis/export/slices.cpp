#include "analysis/export/slices.h"

#include <algorithm>

#include "analysis/trace/episodes.h"
#include "format/location.h"

namespace foamscope::analysis {
namespace {

// Turns "this scope is now the innermost" into beginnings and ends. Time never runs backwards in
// the result, whatever the capture says.
class Nesting {
public:
    Nesting(const Profile& profile, std::int64_t begin_ns) : profile_(profile), now_ns_(begin_ns) {}

    void begin_root(std::int64_t time_ns, std::optional<std::int64_t> step) {
        close_down_to(0, time_ns);
        open({.step = step});
    }

    void change_scope(std::int64_t time_ns, std::uint32_t scope) {
        path_.clear();
        for (; scope != 0 && scope < profile_.scopes.size();
             scope = profile_.scopes[scope].scope.parent) {
            path_.push_back(scope);
        }
        std::size_t depth = 1;
        for (; depth < open_.size() && !path_.empty(); ++depth, path_.pop_back()) {
            if (slices_[open_[depth]].scope != path_.back()) {
                break;
            }
        }
        close_down_to(depth, time_ns);
        for (; !path_.empty(); path_.pop_back()) {
            open({.scope = path_.back()});
        }
    }

    void add_call(const trace::Call& call) {
        const auto depth = open_.size();
        close_down_to(depth, call.begin_ns);
        open({.scope = call.scope, .call = &call});
        close_down_to(depth, call.end_ns);
    }

    std::vector<Slice> finish(std::int64_t end_ns) && {
        close_down_to(0, end_ns);
        return std::move(slices_);
    }

private:
    void open(Slice slice) {
        slice.begin_ns = now_ns_;
        slice.depth = open_.size();
        open_.push_back(slices_.size());
        slices_.push_back(slice);
    }

    void close_down_to(std::size_t depth, std::int64_t time_ns) {
        now_ns_ = std::max(now_ns_, time_ns);
        for (; open_.size() > depth; open_.pop_back()) {
            slices_[open_.back()].end_ns = now_ns_;
        }
    }

    const Profile& profile_;
    std::int64_t now_ns_;
    std::vector<Slice> slices_;
    std::vector<std::size_t> open_;
    std::vector<std::uint32_t> path_;
};

std::optional<std::int64_t> step_of(const Profile& profile, std::uint64_t window) {
    const auto step = std::ranges::lower_bound(profile.series, window, {}, &StepSums::record);
    return step != profile.series.end() && step->record == window ? std::optional(step->index)
                                                                  : std::nullopt;
}

std::vector<trace::Place> arrivals_of(const trace::Episode& episode, Range<std::uint32_t> ranks) {
    const auto is_selected = [&](trace::Place place) {
        return place.is_known() && ranks.contains(episode.lanes[place.lane].rank);
    };
    std::vector<trace::Place> arrivals(episode.messages.size());
    for (trace::Place at{0, 0}; at.lane < episode.lanes.size(); ++at.lane) {
        const auto& lane = episode.lanes[at.lane];
        for (at.call = 0; at.call < lane.calls.size() && is_selected(at); ++at.call) {
            for (const auto& operation : lane.operations_of(lane.calls[at.call])) {
                if (operation.role == format::Role::receiver && operation.finishes &&
                    operation.meeting < arrivals.size() &&
                    is_selected(episode.messages[operation.meeting].send)) {
                    arrivals[operation.meeting] = at;
                }
            }
        }
    }
    return arrivals;
}

std::string why_nothing_is_traced(const Profile& profile, const trace::Reading& reading) {
    const std::string remedy =
        "; record with \"trace all;\" in the function object, or with \"foamscope run --trace "
        "all\"";
    if (profile.trace_blocks.empty()) {
        return "it has no traces to export (--csv needs none)" + remedy;
    }
    if (!reading.problems.empty()) {
        return "none of its traces can be used: " + reading.problems.front();
    }
    return (profile.selection.has_all_steps()
                ? "no part of the run was traced on all ranks"
                : "no part of the selected steps or time was traced on all ranks") +
           remedy;
}

}  // namespace

std::vector<Slice> slices_of(const Profile& profile, const trace::Episode& episode,
                             const trace::Lane& lane) {
    Nesting nesting(profile, lane.begin_ns);
    auto change = lane.scopes.begin();
    auto window = episode.of_steps ? lane.windows.begin() : lane.windows.end();
    if (window == lane.windows.end()) {
        nesting.begin_root(lane.begin_ns, std::nullopt);
    }
    std::uint32_t scope = 0;
    const auto change_scopes = [&](std::int64_t until_ns) {
        for (; change != lane.scopes.end() && change->time_ns <= until_ns; ++change) {
            scope = change->scope;
            nesting.change_scope(change->time_ns, scope);
        }
    };
    const auto advance = [&](std::int64_t until_ns) {
        for (; window != lane.windows.end() &&
               (window == lane.windows.begin() || window->time_ns <= until_ns);
             ++window) {
            if (window != lane.windows.begin()) {
                change_scopes(window->time_ns);
            }
            nesting.begin_root(window->time_ns, step_of(profile, window->window));
            nesting.change_scope(window->time_ns, scope);
        }
        change_scopes(until_ns);
    };
    for (const auto& call : lane.calls) {
        advance(call.begin_ns);
        nesting.add_call(call);
    }
    advance(lane.end_ns);
    return std::move(nesting).finish(lane.end_ns);
}

void export_episodes(Profile& profile, const Progress& progress,
                     const std::function<void(const ExportedEpisode&)>& visit) {
    std::optional<std::int64_t> origin_ns;
    std::uint64_t messages = 0;
    const auto select_and_visit = [&](const trace::Episode& episode) {
        std::vector<const trace::Lane*> lanes;
        for (const auto& lane : episode.lanes) {
            if (profile.selection.ranks.contains(lane.rank)) {
                lanes.push_back(&lane);
            }
        }
        if (lanes.empty()) {
            return;
        }
        if (!origin_ns) {
            origin_ns = std::ranges::min(lanes, {}, &trace::Lane::begin_ns)->begin_ns;
        }
        visit({episode, std::move(lanes), arrivals_of(episode, profile.selection.ranks), messages,
               *origin_ns});
        messages += episode.messages.size();
    };
    const auto reading =
        trace::for_each_episode(profile, no_event_limit, progress, select_and_visit);
    if (!origin_ns) {
        throw format::CaptureError(profile.path, why_nothing_is_traced(profile, reading));
    }
    for (const auto& problem : reading.problems) {
        if (std::ranges::find(profile.problems, problem) == profile.problems.end()) {
            profile.problems.push_back(problem);
        }
    }
}

std::string host_of(const Profile& profile, std::uint32_t rank) {
    const auto found = profile.traced_ranks.find(rank);
    return found == profile.traced_ranks.end() ? "" : found->second.host;
}

}  // namespace foamscope::analysis
