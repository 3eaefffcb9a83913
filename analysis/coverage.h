// Which records of which ranks were read, and so what is missing.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/selection.h"
#include "format/facts.h"

namespace foamscope::analysis {

/// Record numbers, as spans from the first to one past the last.
using Spans = std::map<std::uint64_t, std::uint64_t>;

bool contains(const Spans& spans, std::uint64_t record);

/// False, and nothing is inserted, if any of these records is there already.
bool insert(Spans& spans, std::uint64_t first, std::uint64_t count);

class Coverage {
public:
    /// False, and nothing is noted, if any of these records has been seen before.
    bool add_records(std::uint32_t rank, std::uint64_t first, std::uint64_t count) {
        return insert(ranks_[rank].spans, first, count);
    }
    void add_description(std::uint32_t rank) { ranks_[rank].described = true; }
    void add_end(std::uint32_t rank, const format::Entries& end);

    /// Empty if all of `rank_count` ranks are whole. Ranks with the same gap share a sentence.
    [[nodiscard]] std::vector<std::string> gaps(std::uint32_t rank_count) const;

    /// The records that each of `ranks` with any records has.
    [[nodiscard]] Spans shared_records(const Range<std::uint32_t>& ranks = {}) const;

    /// One past the last record seen of `rank`.
    [[nodiscard]] std::uint64_t records_end(std::uint32_t rank) const;

    [[nodiscard]] bool any_ended_as(const std::string& reason) const;

private:
    struct Seen {
        Spans spans;
        bool described = false;
        std::optional<std::string> end_reason;
        std::uint64_t promised_records = 0;
    };

    static std::optional<std::string> missing_records(const Seen& seen);

    std::map<std::uint32_t, Seen> ranks_;
};

}  // namespace foamscope::analysis
