// Ranks write at different moments. This holds each rank's steps back until all have them, so
// that sums cover the same steps on every rank.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "format/block.h"
#include "format/records.h"

namespace foamscope::analysis::live {

class LevelFeed {
public:
    /// `pass` gets blocks of records, each rank's in their order.
    explicit LevelFeed(std::function<void(const format::Block&)> pass) : pass_(std::move(pass)) {}

    /// Takes a block of records. The slices of a program without steps are passed on at once, as
    /// ranks number them differently. Throws format::Malformed.
    void add(format::Block&& block);

    /// Others wait for this rank from now on, or no longer.
    void expect(std::uint32_t rank) { ranks_[rank]; }
    void end(std::uint32_t rank) { ranks_[rank].has_ended = true; }

    void pass_level();
    void pass_all();

    /// The ranks that the others have given up waiting for.
    [[nodiscard]] std::uint32_t lagging_ranks() const;

    /// The longest that this run may write nothing while it is alive, as far as it has shown.
    [[nodiscard]] double silence_limit_s() const;

private:
    struct Held {
        format::Block block;
        std::uint64_t first = 0;
        std::uint64_t end = 0;
        double wall_s = 0;
    };
    struct Queue {
        std::deque<Held> blocks;
        double wall_s = 0;
        std::uint64_t end = 0;
        bool has_ended = false;
    };

    void pass_front(Queue& queue);
    void pass_part(Held& held, std::uint64_t end);

    std::function<void(const format::Block&)> pass_;
    std::map<std::uint32_t, Queue> ranks_;
    std::uint64_t held_bytes_ = 0;
    std::uint64_t passed_end_ = 0;
    double longest_block_s_ = 0;
    double longest_record_s_ = 0;
    format::Records records_;  ///< Kept for its memory.
};

}  // namespace foamscope::analysis::live
