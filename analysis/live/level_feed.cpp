#include "analysis/live/level_feed.h"

#include <algorithm>
#include <limits>

#include "analysis/record_view.h"

namespace foamscope::analysis::live {
namespace {

// Three times the default flush interval.
constexpr double least_silence_s = 15;
constexpr std::uint64_t most_held_bytes = 128U << 20U;

std::string encoded_rows(const format::Records& records, std::uint32_t begin, std::uint32_t end) {
    format::Records part{records.first + begin, end - begin, records.tables, {}};
    for (const auto& [key, values] : records.columns) {
        part.columns.push_back({key, {values.begin() + begin, values.begin() + end}});
    }
    return format::encode_records(part);
}

}  // namespace

// A capture does not name its flush interval, but each block spans about one.
double LevelFeed::silence_limit_s() const {
    return std::max(least_silence_s, 2 * longest_block_s_ + 3 * longest_record_s_);
}

void LevelFeed::add(format::Block&& block) {
    format::decode_records(block.content, records_);
    const RecordView view(records_);
    double wall_s = 0;
    bool has_slices = false;
    for (std::uint32_t row = 0; row < records_.count; ++row) {
        if (!view.is(format::RecordKind::startup, row)) {
            const double record_s = seconds(view.at(format::Metric::wall_ns, row));
            wall_s += record_s;
            longest_record_s_ = std::max(longest_record_s_, record_s);
        }
        has_slices |= view.is(format::RecordKind::interval, row);
    }
    longest_block_s_ = std::max(longest_block_s_, wall_s);

    auto& queue = ranks_[block.origin.rank];
    if (has_slices) {
        queue.end = std::numeric_limits<std::uint64_t>::max();  // Such a rank is never behind.
        pass_(block);
        return;
    }
    const auto end = records_.first + records_.count;
    queue.end = std::max(queue.end, end);
    queue.wall_s += wall_s;
    held_bytes_ += block.content.size();
    queue.blocks.push_back({std::move(block), records_.first, end, wall_s});

    // A host whose disk is full must not freeze the view, nor a long capture fill the memory.
    while (queue.blocks.size() > 2 &&
           (queue.wall_s > 2 * silence_limit_s() || held_bytes_ > most_held_bytes)) {
        pass_front(queue);
    }
}

void LevelFeed::pass_front(Queue& queue) {
    const auto held = std::move(queue.blocks.front());
    queue.blocks.pop_front();
    queue.wall_s -= held.wall_s;
    held_bytes_ -= held.block.content.size();
    passed_end_ = std::max(passed_end_, held.end);
    pass_(held.block);
}

void LevelFeed::pass_part(Held& held, std::uint64_t end) {
    format::decode_records(held.block.content, records_);
    const auto rows = static_cast<std::uint32_t>(end - held.first);
    held_bytes_ -= held.block.content.size();
    held.block.content = encoded_rows(records_, rows, records_.count);
    held_bytes_ += held.block.content.size();
    held.first = end;
    pass_({format::BlockKind::records, held.block.origin, encoded_rows(records_, 0, rows)});
}

void LevelFeed::pass_level() {
    auto level = std::numeric_limits<std::uint64_t>::max();
    for (const auto& [rank, queue] : ranks_) {
        if (!queue.has_ended && queue.end >= passed_end_) {
            level = std::min(level, queue.end);
        }
    }
    for (auto& [rank, queue] : ranks_) {
        while (!queue.blocks.empty() && queue.blocks.front().end <= level) {
            pass_front(queue);
        }
        if (!queue.blocks.empty() && queue.blocks.front().first < level) {
            pass_part(queue.blocks.front(), level);
        }
    }
}

void LevelFeed::pass_all() {
    for (auto& [rank, queue] : ranks_) {
        while (!queue.blocks.empty()) {
            pass_front(queue);
        }
    }
}

std::uint32_t LevelFeed::lagging_ranks() const {
    return static_cast<std::uint32_t>(std::ranges::count_if(
        ranks_, [&](const auto& rank) { return rank.second.end < passed_end_; }));
}

}  // namespace foamscope::analysis::live
