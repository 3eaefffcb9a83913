#include "analysis/trace/plan.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <tuple>

namespace foamscope::analysis::trace {
namespace {

// Longer episodes lose fewer partners at their edges; this bounds their memory.
constexpr std::uint64_t events_to_merge = 500'000;

using Blocks = std::vector<const TraceBlock*>;

// How many ranks are known to have had no event in a window.
class QuietRanks {
public:
    explicit QuietRanks(const Blocks& blocks) {
        for (const auto* block : blocks) {
            if (block->label.part == 0 && block->label.quiet_before > 0) {
                ++counts_[block->label.window - block->label.quiet_before];
                --counts_[block->label.window];
            }
            // Ranks begin their slices at slightly different moments, so they may end in different
            // ones.
            if (block->label.ends_run) {
                ++counts_[block->label.window + 1];
            }
        }
        std::int64_t sum = 0;
        for (auto& [window, count] : counts_) {
            count = sum += count;
        }
    }

    [[nodiscard]] std::size_t at(std::uint64_t window) const {
        const auto after = counts_.upper_bound(window);
        return after == counts_.begin() ? 0 : static_cast<std::size_t>(std::prev(after)->second);
    }

private:
    std::map<std::uint64_t, std::int64_t> counts_;
};

Blocks sorted_blocks(const Profile& profile) {
    Blocks blocks;
    for (const auto& block : profile.trace_blocks) {
        if (block.label.is_step == profile.trace_blocks.front().label.is_step) {
            blocks.push_back(&block);
        }
    }
    const auto key = [](const TraceBlock* block) {
        return std::tuple(block->label.window, block->rank, block->label.part);
    };
    std::ranges::sort(blocks, {}, key);
    const auto same = [&](const TraceBlock* a, const TraceBlock* b) { return key(a) == key(b); };
    blocks.erase(std::unique(blocks.begin(), blocks.end(), same), blocks.end());
    return blocks;
}

bool is_selected(const Profile& profile, const format::EventsLabel& label) {
    if (profile.selection.has_all_steps()) {
        return true;
    }
    if (label.is_step) {
        return std::ranges::binary_search(profile.series, label.window, {}, &StepSums::record);
    }
    const double middle_s = (static_cast<double>(label.window) + 0.5) * format::window_ns * 1e-9;
    return profile.selection.time.contains(middle_s);
}

// Takes each rank's parts up to its first gap. Returns the number of ranks that have any.
std::size_t take_window(std::span<const TraceBlock* const> blocks, PlannedEpisode& window) {
    std::size_t ranks = 0;
    std::size_t whole_ranks = 0;
    const TraceBlock* last = nullptr;
    for (const auto* block : blocks) {
        const bool continues = last != nullptr && last->rank == block->rank;
        if (continues ? !last->label.ends_window && block->label.part == last->label.part + 1
                      : block->label.part == 0) {
            ranks += continues ? 0 : 1;
            whole_ranks += block->label.ends_window ? 1 : 0;
            window.events += block->label.events;
            window.blocks.push_back(last = block);
        }
    }
    window.is_cut = whole_ranks < ranks;
    return ranks;
}

std::vector<PlannedEpisode> all_episodes(const Profile& profile, std::uint64_t merge_limit) {
    const auto blocks = sorted_blocks(profile);
    const QuietRanks quiet(blocks);
    std::set<std::uint32_t> ranks;
    for (const auto* block : blocks) {
        ranks.insert(block->rank);
    }
    std::vector<PlannedEpisode> episodes;
    bool may_continue = false;
    for (auto from = blocks.begin(); from != blocks.end();) {
        const auto& label = (*from)->label;
        const auto to = std::find_if(from, blocks.end(), [&](const TraceBlock* block) {
            return block->label.window != label.window;
        });
        PlannedEpisode window{label.window, label.window, label.is_step, false, 0, 1, {}};
        const auto present = take_window({from, to}, window);
        from = to;
        if (present == 0 || present + quiet.at(label.window) < ranks.size() ||
            !is_selected(profile, label)) {
            may_continue = false;
            continue;
        }
        auto* last = may_continue ? &episodes.back() : nullptr;
        may_continue = !window.is_cut;
        if (last != nullptr && last->events + window.events <= merge_limit &&
            (last->last_window + 1 == label.window ||
             quiet.at(last->last_window + 1) == ranks.size())) {
            last->last_window = label.window;
            last->is_cut = window.is_cut;
            last->events += window.events;
            last->blocks.insert(last->blocks.end(), window.blocks.begin(), window.blocks.end());
        } else {
            episodes.push_back(std::move(window));
        }
    }
    return episodes;
}

// The middle comes first, and any number taken from the front is spread over the run.
std::vector<std::size_t> in_spreading_order(std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [count](std::uint64_t index) {
        return (index - count / 2) * 0x9E3779B97F4A7C15U;
    });
    return order;
}

}  // namespace

Plan plan_episodes(const Profile& profile, std::uint64_t event_limit) {
    std::uint64_t labelled_events = 0;
    for (const auto& block : profile.trace_blocks) {
        labelled_events += block.label.events;
    }
    auto episodes = all_episodes(profile, labelled_events <= event_limit
                                              ? events_to_merge
                                              : std::min(events_to_merge, event_limit / 32));
    Plan plan;
    auto left = event_limit;
    for (const auto index : in_spreading_order(episodes.size())) {
        auto& episode = episodes[index];
        plan.traced_windows += episode.windows();
        plan.hit_limit = plan.hit_limit || episode.events > left;
        if (episode.events > left) {
            if (!plan.episodes.empty()) {
                continue;
            }
            episode.share = static_cast<double>(left) / static_cast<double>(episode.events);
            episode.is_cut = true;
            episode.events = left;
        }
        left -= episode.events;
        std::ranges::stable_sort(episode.blocks, {}, &TraceBlock::rank);
        plan.episodes.push_back(std::move(episode));
    }
    std::ranges::sort(plan.episodes, {}, &PlannedEpisode::first_window);
    return plan;
}

}  // namespace foamscope::analysis::trace
