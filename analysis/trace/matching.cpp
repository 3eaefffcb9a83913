#include "analysis/trace/matching.h"

#include <algorithm>

namespace foamscope::analysis::trace {
namespace {

using format::Role;

void for_each_operation(Episode& episode, auto visit) {
    for (std::uint32_t lane = 0; lane < episode.lanes.size(); ++lane) {
        auto& operations = episode.lanes[lane].operations;
        const auto& calls = episode.lanes[lane].calls;
        for (std::uint32_t call = 0; call < calls.size(); ++call) {
            for (auto& operation :
                 std::span(operations)
                     .subspan(calls[call].first_operation, calls[call].operations)) {
                visit(operation, Place{lane, call});
            }
        }
    }
}

bool opens_meeting(const Operation& operation) {
    return operation.starts &&
           (operation.role == Role::sender || format::is_collective(operation.role));
}

// Gives each meeting that begins in the episode a number. Those of a link are consecutive, so no
// search is needed.
class Numbering {
public:
    explicit Numbering(Episode& episode) : ranges_(episode.links.size()) {
        for_each_operation(episode, [this](const Operation& operation, Place /*place*/) {
            if (opens_meeting(operation)) {
                auto& range = ranges_[operation.link];
                range.least = std::min(range.least, operation.sequence);
                range.most = std::max(range.most, operation.sequence);
                ++range.size;
            }
        });
        for (std::size_t link = 0; link < ranges_.size(); ++link) {
            auto& range = ranges_[link];
            range.is_collective = episode.links[link].from == none;
            auto& total = range.is_collective ? collectives : messages;
            if (range.size > 0) {
                range.size = std::min(range.size - 1, range.most - range.least) + 1;
            }
            range.first = total;
            total += range.size;
        }
    }

    [[nodiscard]] std::uint32_t of(const Operation& operation) const {
        const auto& range = ranges_[operation.link];
        const auto offset = operation.sequence - range.least;
        return offset < range.size && range.is_collective == format::is_collective(operation.role)
                   ? range.first + offset
                   : none;
    }

    std::uint32_t messages = 0;
    std::uint32_t collectives = 0;

private:
    struct Range {
        std::uint32_t least = none;
        std::uint32_t most = 0;
        std::uint32_t size = 0;
        std::uint32_t first = 0;
        bool is_collective = false;
    };

    std::vector<Range> ranges_;
};

// What tells a true meeting from numbers that only happen to be equal.
struct Evidence {
    std::uint32_t sends = 0;
    std::uint64_t bytes = 0;
};

void count_starts(Episode& episode, const Numbering& numbering, std::vector<Evidence>& evidence) {
    for_each_operation(episode, [&](Operation& operation, Place place) {
        operation.meeting = numbering.of(operation);
        if (operation.meeting == none || !operation.starts) {
            return;
        }
        if (format::is_collective(operation.role)) {
            ++episode.collectives[operation.meeting].members;
        } else if (operation.role == Role::sender) {
            episode.messages[operation.meeting].send = place;
            evidence[operation.meeting] = {evidence[operation.meeting].sends + 1, operation.bytes};
        } else if (operation.role == Role::receiver) {
            episode.messages[operation.meeting].post = place;
        }
    });
}

}  // namespace

void match_partners(Episode& episode) {
    const Numbering numbering(episode);
    episode.messages.assign(numbering.messages, {});
    episode.collectives.assign(numbering.collectives, {});
    std::vector<Evidence> evidence(numbering.messages);
    count_starts(episode, numbering, evidence);

    std::vector<std::uint32_t> next_member;
    std::uint32_t members = 0;
    for (auto& collective : episode.collectives) {
        next_member.push_back(collective.first_member = members);
        members += collective.members;
    }
    episode.members.assign(members, {});
    for_each_operation(episode, [&](Operation& operation, Place place) {
        if (operation.meeting == none) {
            return;
        }
        bool is_true = false;
        if (format::is_collective(operation.role)) {
            auto& collective = episode.collectives[operation.meeting];
            if (operation.starts) {
                episode.members[next_member[operation.meeting]++] = place;
                collective.source = operation.role == Role::source ? place : collective.source;
            }
            is_true = collective.members == episode.links[operation.link].to;
        } else {
            const auto& [sends, bytes] = evidence[operation.meeting];
            is_true = sends == 1 && (operation.role == Role::sender || !operation.finishes ||
                                     operation.bytes == bytes);
        }
        operation.meeting = is_true ? operation.meeting : none;
    });
}

}  // namespace foamscope::analysis::trace
