#include "mapping/strategies/overflow.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace foamscope::mapping {
namespace {

class Drain {
public:
    Drain(const Piece& piece, Limits limits, Parts& parts)
        : piece_(piece),
          limits_(limits),
          parts_(parts),
          members_(members_of(parts, limits.size())),
          steps_(limits.size()),
          joined_(limits.size()) {}

    void run() {
        for (std::uint32_t part = 0; part < limits_.size(); ++part) {
            while (room_in(part) < 0) {
                for (auto to = find_room(part); to != part;) {
                    to = move(steps_[to].vertex, to);
                }
            }
        }
    }

private:
    // How a part was reached: by taking this vertex.
    struct Step {
        std::uint64_t search = 0;
        std::int64_t cost = 0;
        std::uint32_t vertex = 0;
        bool is_final = false;
    };
    using Entry = std::pair<std::int64_t, std::uint32_t>;
    using Queue = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

    [[nodiscard]] std::int64_t room_in(std::uint32_t part) const {
        return limits_[part] - std::ssize(members_[part]);
    }

    // Dijkstra's search, with a gain counted only until the part that it leads to is final.
    std::uint32_t find_room(std::uint32_t start) {
        while (room_in(spare_) <= 0) {
            ++spare_;
        }
        Queue queue;
        steps_[start] = {++search_, 0, 0, false};
        queue.emplace(0, start);
        while (room_in(queue.top().second) <= 0) {
            const auto part = queue.top().second;
            queue.pop();
            if (!std::exchange(steps_[part].is_final, true)) {
                for (const auto vertex : members_[part]) {
                    offer_moves(vertex, queue);
                }
            }
        }
        return queue.top().second;
    }

    void offer_moves(std::uint32_t vertex, Queue& queue) {
        const auto from = parts_[vertex];
        const auto links = piece_.links(vertex);
        for (const auto& link : links) {
            joined_[parts_[link.to]] += link.weight;
        }
        const auto offer = [&](std::uint32_t to) {
            const auto cost = steps_[from].cost + joined_[from] - joined_[to];
            auto& step = steps_[to];
            if (step.search != search_ || (!step.is_final && cost < step.cost)) {
                step = {search_, cost, vertex, false};
                queue.emplace(cost, to);
            }
        };
        for (const auto& link : links) {
            offer(parts_[link.to]);
        }
        // No edge need lead to a part that has room.
        offer(spare_);
        for (const auto& link : links) {
            joined_[parts_[link.to]] = 0;
        }
    }

    std::uint32_t move(std::uint32_t vertex, std::uint32_t to) {
        const auto from = std::exchange(parts_[vertex], to);
        std::erase(members_[from], vertex);
        members_[to].push_back(vertex);
        return from;
    }

    const Piece& piece_;
    Limits limits_;
    Parts& parts_;
    std::vector<std::vector<std::uint32_t>> members_;
    std::vector<Step> steps_;
    std::vector<std::int64_t> joined_;
    std::uint64_t search_ = 0;
    std::uint32_t spare_ = 0;
};

}  // namespace

void drain_overflow(const Piece& piece, Limits limits, Parts& parts) {
    Drain(piece, limits, parts).run();
}

}  // namespace foamscope::mapping
