#include "analysis/trace/transfer_sums.h"

#include <algorithm>

#include "analysis/seconds.h"
#include "analysis/trace/local_copies.h"
#include "analysis/trace/replay.h"
#include "analysis/transport_speed.h"

namespace foamscope::analysis::trace {

void TransferSums::add(const Episode& episode, const Profile& profile, double weight) {
    const LocalCopies copies(episode);
    std::vector<OfCall> by_name(episode.names.size());
    for (const auto& lane : episode.lanes) {
        if (!profile.ranks.contains(lane.rank)) {
            continue;
        }
        for (const auto& call : lane.calls) {
            if (call.is_matched) {
                by_name[call.name].all_s += seconds(call.end_ns - call.begin_ns - call.wait_ns);
                by_name[call.name].kinds += copies.split(lane, call);
                by_name[call.name].has_large |=
                    std::ranges::any_of(lane.operations_of(call), [](const Operation& operation) {
                        return operation.bytes >= large_message_from;
                    });
            }
        }
    }
    for (std::size_t name = 0; name < by_name.size(); ++name) {
        auto& sums = calls_[episode.names[name]];
        sums.all_s += weight * by_name[name].all_s;
        sums.kinds += by_name[name].kinds * weight;
        sums.has_large |= by_name[name].has_large;
    }
    if (copies.can_save()) {
        gained_s_ += weight * seconds(time_gained_with(episode, [&](auto& lane, auto& call) {
                         const auto saved_ns = copies.split(lane, call).saved_s * 1e9;
                         return call.end_ns - call.begin_ns - call.wait_ns -
                                static_cast<std::int64_t>(saved_ns);
                     }));
    }
}

// The traces only split each call's transfer time, and tell how much of a saving shortens the run.
void TransferSums::extend(Waits& waits) const {
    TransferKinds all;
    double traced_saving_s = 0;
    for (const auto& [name, traced] : calls_) {
        if (const auto call = waits.calls.find(name);
            call != waits.calls.end() && traced.all_s > 0) {
            const auto kinds = traced.kinds * (call->second.transfer_s / traced.all_s);
            all += kinds;
            call->second.one_way_s = kinds.one_way_s;
            call->second.has_large = traced.has_large;
            traced_saving_s += traced.kinds.saved_s;
        }
    }
    if (traced_saving_s > 0) {
        waits.transport_gain_s = all.saved_s * std::clamp(gained_s_ / traced_saving_s, 0.0, 1.0);
    }
    if (!waits.ranks.empty()) {
        waits.transfer_kinds = all * (1 / static_cast<double>(waits.ranks.size()));
    }
}

}  // namespace foamscope::analysis::trace
