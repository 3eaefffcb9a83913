#include "analysis/trace/clocks.h"

#include <algorithm>
#include <cmath>
#include <deque>

namespace foamscope::analysis::trace {
namespace {

// Even a poor clock drifts only a few microseconds in this time.
constexpr std::int64_t bin_ns = 20'000'000;

// How a moment on a neighbour's clock lies to one on a clock's own.
enum class Order : std::uint8_t { earlier, later, together };

struct Sample {
    std::int64_t theirs_ns;
    std::int64_t own_ns;
    Order order;
};

struct Edge {
    std::vector<Sample> samples;  // As the higher clock of the two sees them.
    bool has_together = false;
};

class Edges {
public:
    void add(std::uint32_t first, std::int64_t first_ns, Order order, std::uint32_t second,
             std::int64_t second_ns) {
        auto& edge = edges_[std::minmax(first, second)];
        const Sample sample{first_ns, second_ns, order};
        edge.samples.push_back(first < second ? sample : mirrored(sample));
        edge.has_together = edge.has_together || order == Order::together;
    }

    std::vector<Sample> take(std::uint32_t neighbour, std::uint32_t own) {
        auto samples = std::move(edges_[std::minmax(neighbour, own)].samples);
        if (own < neighbour) {
            std::ranges::transform(samples, samples.begin(), mirrored);
        }
        std::ranges::sort(samples, {}, &Sample::own_ns);
        return samples;
    }

    /// Pairs of parent and child, parents first. Collectives say most, so their edges go first.
    [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> tree(
        const std::map<std::uint32_t, std::int64_t>& clocks) const {
        std::map<std::uint32_t, std::vector<std::pair<std::uint32_t, bool>>> neighbours;
        for (const auto& [ends, edge] : edges_) {
            neighbours[ends.first].emplace_back(ends.second, edge.has_together);
            neighbours[ends.second].emplace_back(ends.first, edge.has_together);
        }
        const auto root = clocks.begin()->first;
        std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
        auto left = clocks;
        while (!left.empty()) {
            for (std::deque pending{std::pair(root, left.begin()->first)}; !pending.empty();) {
                const auto [parent, child] = pending.front();
                pending.pop_front();
                if (left.erase(child) == 0) {
                    continue;
                }
                order.emplace_back(parent, child);
                for (const auto& [next, is_good] : neighbours[child]) {
                    pending.emplace(is_good ? pending.begin() : pending.end(), child, next);
                }
            }
        }
        order.erase(order.begin());
        return order;
    }

private:
    static Sample mirrored(const Sample& sample) {
        const auto reverse = sample.order == Order::earlier ? Order::later : Order::earlier;
        return {sample.own_ns, sample.theirs_ns,
                sample.order == Order::together ? Order::together : reverse};
    }

    std::map<std::pair<std::uint32_t, std::uint32_t>, Edge> edges_;
};

void sample_messages(const Episode& episode, Edges& edges) {
    for (const auto& lane : episode.lanes) {
        for (const auto& call : lane.calls) {
            for (const auto& operation : lane.operations_of(call)) {
                if (operation.role != format::Role::receiver || !operation.finishes ||
                    operation.meeting == none) {
                    continue;
                }
                const auto send = episode.messages[operation.meeting].send;
                if (const auto clock = episode.lanes[send.lane].clock; clock != lane.clock) {
                    edges.add(clock, episode.at(send).begin_ns, Order::earlier, lane.clock,
                              call.end_ns);
                }
            }
        }
    }
}

void sample_collective(const Episode& episode, const Collective& collective, Edges& edges) {
    struct Stay {
        std::int64_t last_entry_ns = 0;
        std::int64_t first_exit_ns = max_time_ns;
    };
    std::map<std::uint32_t, Stay> stays;
    for (const auto place : episode.members_of(collective)) {
        const auto& call = episode.at(place);
        const auto& operation = episode.lanes[place.lane].operations_of(call).front();
        if (operation.role != format::Role::all_to_all || !operation.finishes ||
            operation.meeting == none) {
            return;
        }
        auto& stay = stays[episode.lanes[place.lane].clock];
        stay = {std::max(stay.last_entry_ns, call.begin_ns),
                std::min(stay.first_exit_ns, call.end_ns)};
    }
    for (const auto& [clock, stay] : stays) {
        if (const auto& [lowest, theirs] = *stays.begin(); clock != lowest) {
            edges.add(lowest, theirs.last_entry_ns, Order::earlier, clock, stay.first_exit_ns);
            edges.add(lowest, theirs.first_exit_ns, Order::later, clock, stay.last_entry_ns);
            edges.add(lowest, theirs.first_exit_ns, Order::together, clock, stay.first_exit_ns);
        }
    }
}

std::vector<Bin> bins_of(const std::vector<Sample>& samples, const Curve& theirs) {
    std::vector<Bin> bins;
    std::int64_t begin_ns = 0;
    for (const auto& sample : samples) {
        if (bins.empty() || sample.own_ns - begin_ns > bin_ns) {
            begin_ns = sample.own_ns;
            bins.emplace_back();
        }
        auto& bin = bins.back();
        bin.time_ns = begin_ns + (sample.own_ns - begin_ns) / 2;
        const auto offset = aligned(theirs, sample.theirs_ns) - sample.own_ns;
        if (sample.order == Order::earlier) {
            bin.least = std::max(bin.least, offset);
        } else if (sample.order == Order::later) {
            bin.most = std::min(bin.most, offset);
        } else {
            bin.guesses.push_back(offset);
        }
    }
    return bins;
}

void shift(Lane& lane, const Curve& curve) {
    auto latest = lane.begin_ns = aligned(curve, lane.begin_ns);
    const auto move = [&](std::int64_t& time_ns) {
        time_ns = latest = std::max(latest, aligned(curve, time_ns));
    };
    for (auto& call : lane.calls) {
        move(call.begin_ns);
        move(call.end_ns);
    }
    move(lane.end_ns);
    latest = lane.begin_ns;
    std::ranges::for_each(lane.scopes, move, &ScopeChange::time_ns);
    latest = lane.begin_ns;
    std::ranges::for_each(lane.windows, move, &WindowStart::time_ns);
}

}  // namespace

void ClockAligner::align(Episode& episode) {
    std::map<std::uint32_t, std::int64_t> begins;
    for (const auto& lane : episode.lanes) {
        begins.try_emplace(lane.clock, lane.begin_ns);
    }
    episode.has_one_clock = begins.size() < 2;
    if (episode.has_one_clock) {
        return;
    }
    const auto [root, root_begin_ns] = *begins.begin();
    Edges edges;
    sample_messages(episode, edges);
    for (const auto& collective : episode.collectives) {
        sample_collective(episode, collective, edges);
    }
    for (const auto& [clock, begin_ns] : begins) {
        // The first slice begins as the ranks leave a barrier.
        if (!episode.of_steps && episode.first_window == 0 && clock != root) {
            edges.add(root, root_begin_ns, Order::together, clock, begin_ns);
        }
    }

    const auto root_history = histories_.find(root);
    std::map<std::uint32_t, Curve> curves{
        {root, {root_history == histories_.end() ? Knot{} : root_history->second.back()}}};
    for (const auto& [parent, clock] : edges.tree(begins)) {
        auto& history = histories_[clock];
        const Knot together{begins[clock], aligned(curves[root], root_begin_ns) - begins[clock]};
        const auto& curve = curves[clock] =
            fit_curve(bins_of(edges.take(parent, clock), curves[parent]),
                      history.empty() ? together : history.back());
        history.insert(history.end(), curve.begin(), curve.end());
    }
    for (auto& lane : episode.lanes) {
        shift(lane, curves[lane.clock]);
    }
}

std::optional<double> ClockAligner::max_offset_s() const {
    std::optional<double> most;
    for (const auto& [clock, history] : histories_) {
        const auto offset_ns = history[history.size() / 2].offset_ns;
        most = std::max(most.value_or(0), std::abs(static_cast<double>(offset_ns)) / 1e9);
    }
    return most;
}

std::optional<double> ClockAligner::max_drift() const {
    std::optional<double> most;
    for (const auto& [clock, history] : histories_) {
        if (const auto drift = drift_of(history)) {
            most = std::max(most.value_or(0), std::abs(*drift));
        }
    }
    return most;
}

}  // namespace foamscope::analysis::trace
