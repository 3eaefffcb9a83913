#include "analysis/trace/episode_reader.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/render/words.h"
#include "format/bytes.h"
#include "format/scanner.h"

namespace foamscope::analysis::trace {
namespace {

using format::Role;

struct LinkHash {
    std::size_t operator()(const Link& link) const {
        return ((std::uint64_t{link.from} << 32U | link.to) * 0x9E3779B97F4A7C15U >> 16U) +
               std::uint64_t{link.tag} * 0x85EBCA6BU + link.communicator;
    }
};

// The names and links that an episode's lanes share.
class Dictionary {
public:
    explicit Dictionary(Episode& episode) : episode_(episode) {}

    std::uint16_t name(const std::string& call) {
        auto& names = episode_.names;
        const auto known = std::ranges::find(names, call) - names.begin();
        if (known == std::ssize(names) && names.size() < max_names) {
            names.push_back(call);
        }
        return static_cast<std::uint16_t>(std::min(known, std::ssize(names) - 1));
    }

    std::uint32_t link(const format::Channel& channel, std::uint32_t world_rank) {
        Link link{channel.communicator, channel.peer, world_rank, channel.tag};
        if (format::is_collective(channel.role)) {
            link = {channel.communicator, none, channel.peer, 0};
        } else if (channel.role == Role::sender) {
            std::swap(link.from, link.to);
        }
        const auto [at, is_new] =
            links_.try_emplace(link, static_cast<std::uint32_t>(links_.size()));
        if (is_new) {
            episode_.links.push_back(link);
        }
        return at->second;
    }

private:
    static constexpr std::size_t max_names = 1024;

    Episode& episode_;
    std::unordered_map<Link, std::uint32_t, LinkHash> links_;
};

class LaneBuilder {
public:
    /// A label promises at least a third of a block's events and operations together.
    LaneBuilder(const TracedRank& rank, Dictionary& dictionary, std::uint64_t labelled,
                double share)
        : rank_(rank),
          dictionary_(dictionary),
          events_left_(static_cast<std::uint64_t>(static_cast<double>(labelled) * share) + 1),
          operations_left_(3 * events_left_ + 64) {
        lane.calls.reserve(events_left_ < 100'000 ? events_left_ : 0);
    }

    /// False if the lane is full before the block's end.
    bool add(const format::Events& block, std::uint64_t window) {
        const auto begin_ns = advance(block.begin_ns);
        if (lane.windows.empty()) {
            lane.begin_ns = begin_ns;
        }
        if (lane.windows.empty() || lane.windows.back().window != window) {
            lane.windows.push_back({window, begin_ns});
        }
        change_scope(begin_ns, block.scope);
        names_.assign(block.calls.size(), none);
        links_.assign(block.channels.size(), none);
        std::span operations(block.operations);
        for (const auto& event : block.events) {
            if (events_left_ == 0 || event.operations > operations_left_) {
                return false;
            }
            --events_left_;
            operations_left_ -= event.operations;
            if (event.is_call) {
                add_call(block, event, operations.first(event.operations));
                operations = operations.subspan(event.operations);
            } else {
                change_scope(advance(event.begin_ns), event.subject);
            }
        }
        advance(block.end_ns);
        return true;
    }

    Lane lane;

private:
    std::int64_t advance(std::uint64_t time_ns) {
        return lane.end_ns = std::max(lane.end_ns, static_cast<std::int64_t>(time_ns));
    }

    // The records that name a scope may be lost, which leaves its time with the root.
    void change_scope(std::int64_t time_ns, std::uint32_t own_number) {
        const auto& numbers = rank_.scope_numbers;
        const auto scope = own_number < numbers.size() ? numbers[own_number] : 0;
        if (lane.scopes.empty() || lane.scopes.back().scope != scope) {
            lane.scopes.push_back({time_ns, scope});
        }
    }

    void add_call(const format::Events& block, const format::Event& event,
                  std::span<const format::Operation> operations) {
        if (names_[event.subject] == none) {
            names_[event.subject] = dictionary_.name(block.calls[event.subject]);
        }
        Call call;
        call.begin_ns = advance(event.begin_ns);
        call.end_ns = advance(event.end_ns);
        call.first_operation = static_cast<std::uint32_t>(lane.operations.size());
        call.operations = event.operations;
        call.scope = lane.scopes.back().scope;
        call.name = static_cast<std::uint16_t>(names_[event.subject]);
        lane.calls.push_back(call);
        for (const auto& operation : operations) {
            const auto& channel = block.channels[operation.channel];
            auto& link = links_[operation.channel];
            link = link == none ? dictionary_.link(channel, rank_.world_rank) : link;
            lane.operations.push_back({operation.bytes, link, operation.sequence, none,
                                       channel.role, operation.starts, operation.finishes});
        }
    }

    const TracedRank& rank_;
    Dictionary& dictionary_;
    std::uint64_t events_left_;
    std::uint64_t operations_left_;
    std::vector<std::uint32_t> names_;  // By the block's own numbers, as is the next.
    std::vector<std::uint32_t> links_;
};

}  // namespace

std::optional<format::Events> EpisodeReader::load(const TraceBlock& block) {
    const auto& path = profile_.files.at(block.file);
    if (block.file != file_number_) {
        file_number_ = block.file;
        file_ = std::ifstream(path, std::ios::binary);
    }
    try {
        return format::decode_events(format::read_block_at(file_, block.offset).content);
    } catch (const std::runtime_error& error) {
        if (damaged_blocks_++ == 0) {
            first_damage_ = "in " + path.filename().string() + " at byte " +
                            std::to_string(block.offset) + ", " + error.what();
        }
        return std::nullopt;
    }
}

std::optional<Episode> EpisodeReader::read(const PlannedEpisode& planned) {
    Episode episode;
    episode.first_window = planned.first_window;
    episode.last_window = planned.last_window;
    episode.of_steps = planned.of_steps;
    episode.is_cut = planned.is_cut;
    Dictionary dictionary(episode);
    for (auto from = planned.blocks.begin(); from != planned.blocks.end();) {
        const auto number = (*from)->rank;
        std::uint64_t labelled = 0;
        auto to = from;
        for (; to != planned.blocks.end() && (*to)->rank == number; ++to) {
            labelled += (*to)->label.events;
        }
        const TracedRank undescribed{"", number, {}};
        const auto described = profile_.traced_ranks.find(number);
        const auto& rank =
            described == profile_.traced_ranks.end() ? undescribed : described->second;
        LaneBuilder builder(rank, dictionary, labelled, planned.share);
        const auto add = [&](const TraceBlock* block) {
            const auto events = load(*block);
            return events && builder.add(*events, block->label.window);
        };
        episode.is_cut = !std::all_of(from, to, add) || episode.is_cut;
        if (builder.lane.windows.empty()) {
            return std::nullopt;
        }
        builder.lane.rank = number;
        builder.lane.clock = clocks_.try_emplace(rank.host, clocks()).first->second;
        episode.lanes.push_back(std::move(builder.lane));
        from = to;
    }
    return episode;
}

std::string EpisodeReader::problem() const {
    return damaged_blocks_ == 0 ? ""
                                : "skipped " + counted(damaged_blocks_, "damaged block") +
                                      " of the traces; " + first_damage_;
}

}  // namespace foamscope::analysis::trace
