#include "analysis/trace/wait_states.h"

#include <algorithm>

namespace foamscope::analysis::trace {
namespace {

using format::Role;

// A partner that seems to come later than this after a call's end is not that call's partner.
constexpr std::int64_t clock_error_ns = 1'000'000;

// A call that may end without its partner needed only those that came before this. Between hosts,
// the partner that ended a long wait can seem to come just after it.
std::int64_t latest_needed_ns(const Episode& episode, const Call& call) {
    return call.end_ns + (episode.has_one_clock
                              ? 0
                              : std::min(clock_error_ns, (call.end_ns - call.begin_ns) / 2));
}

Need collective_need(const Episode& episode, const Call& call, const Operation& operation) {
    const auto& collective = episode.collectives[operation.meeting];
    if (operation.role == Role::from_source) {
        return {WaitKind::late_broadcast, collective.source, 0, collective.source.is_known()};
    }
    // Whoever came after the call had ended was not needed, whatever the collective.
    const bool needs_all = operation.role == Role::all_to_all || operation.role == Role::sink;
    const auto members = episode.members_of(collective);
    const auto after = std::ranges::upper_bound(
        members, needs_all ? call.end_ns + clock_error_ns : latest_needed_ns(episode, call), {},
        [&](Place place) { return episode.at(place).begin_ns; });
    const auto count = static_cast<std::uint32_t>(after - members.begin());
    const bool only_gives = operation.role == Role::source || operation.role == Role::to_sink;
    if (count == 0 || (only_gives && episode.at(members[count - 1]).begin_ns <= call.begin_ns)) {
        return {};
    }
    return {WaitKind::collective, members[count - 1], count};
}

// What a call needed last, however early that came.
Need last_need(const Episode& episode, std::uint32_t lane, const Call& call) {
    Need last;
    std::int64_t best_score = 0;
    for (const auto& operation : episode.lanes[lane].operations_of(call)) {
        const auto need = need_of(episode, call, operation);
        if (!need.is_known) {
            return need;
        }
        if (!need.last.is_known() || need.last.lane == lane) {
            continue;
        }
        const auto wait_ns = std::min(episode.at(need.last).begin_ns, call.end_ns) - call.begin_ns;
        // A late partner of an exchange is late with both its calls, and counts as a late sender.
        const auto score = need.kind == WaitKind::late_receiver ? wait_ns - wait_ns / 16 : wait_ns;
        if (!last.last.is_known() || score > best_score) {
            best_score = score;
            last = need;
        }
    }
    return last;
}

bool is_poll(std::string_view name) {
    return name.starts_with("MPI_Test") || name == "MPI_Iprobe" || name == "MPI_Improbe" ||
           name == "MPI_Request_get_status";
}

// Backwards, because a poll that finds nothing is waiting for what the next call gets.
void find_lanes_waits(Episode& episode, std::uint32_t lane) {
    auto& calls = episode.lanes[lane].calls;
    Need need{.last = {}, .is_known = false};
    for (auto left = calls.size(); left > 0; --left) {
        auto& call = calls[left - 1];
        if (call.operations > 0 || !is_poll(episode.names[call.name])) {
            need = last_need(episode, lane, call);
        }
        call.is_matched = need.is_known;
        if (need.last.is_known() && episode.at(need.last).begin_ns > call.begin_ns) {
            call.wait_ns = std::min(episode.at(need.last).begin_ns, call.end_ns) - call.begin_ns;
            call.wait_kind = need.kind;
            call.cause = need.last;
        }
    }
}

}  // namespace

Need need_of(const Episode& episode, const Call& call, const Operation& operation) {
    if (!operation.finishes) {
        return {};
    }
    if (operation.meeting == none) {
        return {.last = {}, .is_known = operation.role == Role::sender};
    }
    if (format::is_collective(operation.role)) {
        return collective_need(episode, call, operation);
    }
    const auto& [send, post] = episode.messages[operation.meeting];
    if (operation.role != Role::sender) {
        return episode.at(send).begin_ns <= call.end_ns + clock_error_ns
                   ? Need{WaitKind::late_sender, send}
                   : Need{.last = {}, .is_known = false};
    }
    // A send that was over before its receive was posted did not need it.
    const bool blocked = post.is_known() && episode.at(post).begin_ns > call.begin_ns &&
                         episode.at(post).begin_ns <= latest_needed_ns(episode, call);
    return blocked ? Need{WaitKind::late_receiver, post} : Need{};
}

void find_waits(Episode& episode) {
    for (const auto& collective : episode.collectives) {
        std::ranges::sort(
            std::span(episode.members).subspan(collective.first_member, collective.members), {},
            [&](Place place) { return episode.at(place).begin_ns; });
    }
    for (std::uint32_t lane = 0; lane < episode.lanes.size(); ++lane) {
        find_lanes_waits(episode, lane);
    }
}

}  // namespace foamscope::analysis::trace
