#include "analysis/trace/exchanges.h"

#include <algorithm>

#include "analysis/seconds.h"

namespace foamscope::analysis::trace {
namespace {

// Sound shared memory, as in the rules.
constexpr double local_message_ns = 1000;
constexpr double local_bytes_per_ns = 3;

bool crosses_hosts(const Episode& episode, const Lane& lane, const Operation& operation) {
    if (operation.meeting == none || format::is_collective(operation.role)) {
        return false;
    }
    const auto& message = episode.messages[operation.meeting];
    const auto partner = operation.role == format::Role::sender ? message.post : message.send;
    return partner.is_known() && episode.lanes[partner.lane].clock != lane.clock;
}

}  // namespace

WithinHosts::WithinHosts(const Episode& episode)
    : episode_(episode),
      queues_from_ns_(episode.collectives.size(), std::numeric_limits<std::int64_t>::max()) {
    for (const auto& lane : episode.lanes) {
        auto left = none;
        for (const auto& call : lane.calls) {
            for (const auto& operation : lane.operations_of(call)) {
                if (format::is_collective(operation.role) && operation.finishes) {
                    left = operation.meeting;
                } else if (left != none && operation.role == format::Role::sender &&
                           operation.starts && crosses_hosts(episode, lane, operation)) {
                    queues_from_ns_[left] = std::min(queues_from_ns_[left], call.begin_ns);
                }
            }
        }
    }
}

std::int64_t WithinHosts::transfer_ns(const Lane& lane, const Call& call) const {
    bool crosses = false;
    double local_ns = 0;
    auto end_ns = call.end_ns;
    for (const auto& operation : lane.operations_of(call)) {
        crosses = crosses || crosses_hosts(episode_, lane, operation);
        const auto bytes = static_cast<double>(operation.finishes ? operation.bytes : 0);
        local_ns += local_message_ns + bytes / local_bytes_per_ns;
        if (operation.role == format::Role::all_to_all && operation.meeting != none) {
            end_ns = std::min(end_ns, queues_from_ns_[operation.meeting]);
        }
    }
    const auto own_ns = std::max<std::int64_t>(end_ns - call.begin_ns - call.wait_ns, 0);
    return crosses && local_ns < static_cast<double>(own_ns) ? static_cast<std::int64_t>(local_ns)
                                                             : own_ns;
}

void PriceFit::add(const Episode& episode, double weight) {
    for (const auto& lane : episode.lanes) {
        for (const auto& call : lane.calls) {
            double messages = 0;
            double bytes = 0;
            for (const auto& operation : lane.operations_of(call)) {
                if (call.is_matched && operation.role == format::Role::receiver &&
                    operation.finishes &&
                    (episode.has_one_clock || crosses_hosts(episode, lane, operation))) {
                    ++messages;
                    bytes += static_cast<double>(operation.bytes);
                }
            }
            const double time_s = seconds(call.end_ns - call.begin_ns - call.wait_ns);
            mm_ += weight * messages * messages;
            mb_ += weight * messages * bytes;
            bb_ += weight * bytes * bytes;
            mt_ += weight * messages * time_s;
            bt_ += weight * bytes * time_s;
        }
    }
}

std::optional<Prices> PriceFit::prices() const {
    if (mt_ <= 0) {
        return std::nullopt;
    }
    const double determinant = mm_ * bb_ - mb_ * mb_;
    if (determinant <= 1e-6 * mm_ * bb_) {
        // All messages had one size, so any split is as good.
        return bb_ > 0 ? Prices{mt_ / mm_ / 2, bt_ / bb_ / 2} : Prices{mt_ / mm_, 0};
    }
    const Prices both{(mt_ * bb_ - bt_ * mb_) / determinant, (bt_ * mm_ - mt_ * mb_) / determinant};
    if (both.message_s < 0) {
        return Prices{0, bt_ / bb_};
    }
    return both.byte_s < 0 ? Prices{mt_ / mm_, 0} : both;
}

}  // namespace foamscope::analysis::trace
