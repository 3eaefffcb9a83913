#include "analysis/trace/local_copies.h"

#include <algorithm>
#include <map>

#include "analysis/seconds.h"
#include "analysis/trace/moments.h"
#include "analysis/transport_speed.h"

namespace foamscope::analysis::trace {
namespace {

using Load = LocalCopies::Load;

// In shared memory, a message's latency is worth so many bytes.
constexpr double latency_bytes = 4096;

// A large message within a host, with the calls that began and ended it on each side.
struct Copy {
    Place send;
    Place sent;  // Unknown if the trace ends first.
    Place post;
    Place received;
};

TimeSpan span_of_call(const Call& call) { return {call.begin_ns, call.end_ns}; }

// From when both sides were ready, until the receiver knew that it had the data.
TimeSpan in_flight(const Episode& episode, const Copy& copy) {
    return {std::max(episode.at(copy.send).begin_ns, episode.at(copy.post).begin_ns),
            episode.at(copy.received).end_ns};
}

// The part of that in which the sender still offered its buffer.
TimeSpan on_offer(const Episode& episode, const Copy& copy) {
    auto span = in_flight(episode, copy);
    if (copy.sent.is_known()) {
        span.end_ns = std::min(span.end_ns, episode.at(copy.sent).end_ns);
    }
    return span;
}

void visit_operations(const Episode& episode, auto visit) {
    for (std::uint32_t index = 0; index < episode.lanes.size(); ++index) {
        const auto& lane = episode.lanes[index];
        for (std::uint32_t call = 0; call < lane.calls.size(); ++call) {
            for (const auto& operation : lane.operations_of(lane.calls[call])) {
                if (operation.meeting != none) {
                    visit(operation, Place{index, call});
                }
            }
        }
    }
}

// Fills in `loads`, and returns the large local ones by their number.
std::map<std::uint32_t, Copy> find_copies(const Episode& episode, std::vector<Load>& loads) {
    std::map<std::uint32_t, Copy> copies;
    visit_operations(episode, [&](const Operation& operation, Place place) {
        if (operation.role != format::Role::receiver || !operation.finishes) {
            return;
        }
        const auto& [send, post] = episode.messages[operation.meeting];
        const bool is_local = episode.lanes[send.lane].clock == episode.lanes[place.lane].clock;
        loads[operation.meeting] = {operation.bytes, true, is_local};
        if (is_local && operation.bytes >= large_message_from && send.lane != place.lane) {
            copies[operation.meeting] = {send, {}, post.lane == place.lane ? post : place, place};
        }
    });
    if (!copies.empty()) {
        visit_operations(episode, [&](const Operation& operation, Place place) {
            if (operation.role == format::Role::sender && operation.finishes &&
                copies.contains(operation.meeting)) {
                copies[operation.meeting].sent = place;
            }
        });
    }
    return copies;
}

// When one rank could have helped those that it sent to.
class Helper {
public:
    /// `receiving` are the flights of its own large receives, and `offers` are by receiver.
    Helper(const Lane& lane, std::vector<TimeSpan> receiving,
           const std::map<std::uint32_t, std::vector<TimeSpan>>& offers)
        : receiving_(receiving) {
        std::ranges::transform(lane.calls, std::back_inserter(receiving), span_of_call);
        receiving_or_in_mpi_ = Moments(std::move(receiving));

        std::vector<TimeSpan> to_any;
        double to_each_ns = 0;
        for (const auto& [receiver, spans] : offers) {
            to_any.insert(to_any.end(), spans.begin(), spans.end());
            to_each_ns += static_cast<double>(Moments(spans).length_ns());
        }
        attention_ =
            static_cast<double>(Moments(std::move(to_any)).length_ns()) / std::max(to_each_ns, 1.0);
    }

    [[nodiscard]] double free_ns(const TimeSpan& span) const {
        return attention_ * static_cast<double>(receiving_or_in_mpi_.length_in(span) -
                                                receiving_.length_in(span));
    }

private:
    Moments receiving_;
    Moments receiving_or_in_mpi_;
    double attention_ = 0;  // Receivers that copy from it at the same time share its one core.
};

// MPI copies inside any call of the receiver's, but nearly always in the one that posts the
// receive or in one of the last.
double one_way_share(const Episode& episode, const Copy& copy, const Helper& sender) {
    constexpr std::uint32_t last_calls = 8;
    const auto offer = on_offer(episode, copy);
    double all_ns = 0;
    double free_ns = 0;
    const auto add = [&](Place place) {
        const auto span = span_of_call(episode.at(place)).within(offer);
        all_ns += static_cast<double>(span.length_ns());
        free_ns += sender.free_ns(span);
    };
    add(copy.post);
    const auto [lane, last] = copy.received;
    for (auto call = last; call > copy.post.call && last - call < last_calls; --call) {
        add({lane, call});
    }
    return free_ns / std::max(all_ns, 1.0);
}

void judge_messages(const Episode& episode, std::vector<Load>& loads) {
    const auto copies = find_copies(episode, loads);
    std::map<std::uint32_t, std::vector<TimeSpan>> receiving;
    std::map<std::uint32_t, std::map<std::uint32_t, std::vector<TimeSpan>>> offers;
    for (const auto& [number, copy] : copies) {
        receiving[copy.received.lane].push_back(in_flight(episode, copy));
        offers[copy.send.lane][copy.received.lane].push_back(on_offer(episode, copy));
    }
    std::map<std::uint32_t, Helper> senders;
    for (const auto& [lane, to_each] : offers) {
        senders.try_emplace(lane, episode.lanes[lane], std::move(receiving[lane]), to_each);
    }
    for (const auto& [number, copy] : copies) {
        loads[number].one_way = one_way_share(episode, copy, senders.at(copy.send.lane));
    }
}

// A collective's messages are not traced, so its kind has to tell. In a broadcast, gather or
// scatter the data flows one way. In the others each rank also receives, or has sums to make.
void judge_collectives(const Episode& episode, std::vector<Load>& loads) {
    using format::Role;
    visit_operations(episode, [&](const Operation& operation, Place place) {
        // A root's own block goes nowhere.
        if (!format::is_collective(operation.role) || !operation.starts ||
            operation.role == Role::source || operation.role == Role::sink) {
            return;
        }
        const auto members = episode.members_of(episode.collectives[operation.meeting]);
        const auto& name = episode.names[episode.at(place).name];
        auto& load = loads[operation.meeting];
        if (!load.is_known) {
            load.is_known = true;
            load.is_local = std::ranges::all_of(members, [&](Place member) {
                return episode.lanes[member.lane].clock == episode.lanes[place.lane].clock;
            });
            const bool is_gather = operation.role == Role::to_sink && !name.ends_with("educe");
            load.one_way = is_gather || operation.role == Role::from_source ? 1 : 0;
        }
        const bool is_in_blocks =
            operation.role == Role::all_to_all && name.find("lltoall") != std::string::npos;
        load.bytes = std::max(load.bytes, operation.bytes / (is_in_blocks ? members.size() : 1));
    });
}

bool is_large_and_local(const Load& load) {
    return load.is_local && load.bytes >= large_message_from;
}

}  // namespace

LocalCopies::LocalCopies(const Episode& episode)
    : messages_(episode.messages.size()), collectives_(episode.collectives.size()) {
    judge_messages(episode, messages_);
    judge_collectives(episode, collectives_);
    const auto gains = [](const Load& load) {
        return is_large_and_local(load) && load.one_way > 0;
    };
    can_save_ = std::ranges::any_of(messages_, gains) || std::ranges::any_of(collectives_, gains);
}

TransferKinds LocalCopies::split(const Lane& lane, const Call& call) const {
    TransferKinds parts;
    double whole = 0;
    for (const auto& operation : lane.operations_of(call)) {
        const auto& loads = format::is_collective(operation.role) ? collectives_ : messages_;
        if (operation.meeting == none || !loads[operation.meeting].is_known) {
            whole += latency_bytes + static_cast<double>(operation.bytes);
            continue;
        }
        const auto& load = loads[operation.meeting];
        const double part = latency_bytes + static_cast<double>(load.bytes);
        whole += part;
        if (!load.is_local) {
            parts.between_hosts_s += part;
        } else if (!is_large_and_local(load) || operation.role == format::Role::prober) {
            parts.small_s += part;
        } else {
            parts.both_busy_s += part * (1 - load.one_way);
            parts.one_way_s += part * load.one_way;
            parts.saved_s += part * load.one_way * (1 - 1 / transport_speedup(load.bytes));
        }
    }
    return parts * (seconds(call.end_ns - call.begin_ns - call.wait_ns) / std::max(whole, 1.0));
}

}  // namespace foamscope::analysis::trace
