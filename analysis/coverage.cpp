#include "analysis/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/profile.h"

namespace foamscope::analysis {
namespace {

constexpr std::size_t max_listed = 8;

// Half-open ranges, added in rising order and printed as "ranks 0-3, 7".
class Ranges {
public:
    void add(std::uint64_t first, std::uint64_t end) {
        if (first >= end) {
            return;
        }
        if (ranges_.empty() || ranges_.back().second != first) {
            ranges_.emplace_back(first, end);
        }
        ranges_.back().second = end;
    }

    [[nodiscard]] bool empty() const { return ranges_.empty(); }

    [[nodiscard]] std::string named(const std::string& noun) const {
        const bool single = ranges_.size() == 1 && ranges_[0].first + 1 == ranges_[0].second;
        auto text = noun + (single ? " " : "s ");
        for (std::size_t index = 0; index < ranges_.size(); ++index) {
            if (index == max_listed) {
                return text + " and more";
            }
            const auto [first, end] = ranges_[index];
            text += fmt::format("{}{}", index == 0 ? "" : ", ", first);
            text += first + 1 == end ? "" : fmt::format("-{}", end - 1);
        }
        return text;
    }

private:
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges_;
};

std::optional<std::string> bad_ending(const std::optional<std::string>& reason) {
    namespace reasons = format::end_reason;
    if (!reason) {
        return "no end was recorded, so the last part is missing; the run is still going, or "
               "it crashed or was killed, or the file was cut short";
    }
    if (*reason == reasons::finished || *reason == reasons::stopped) {
        return std::nullopt;
    }
    if (*reason == reasons::aborted) {
        return "the run ended in MPI_Abort";
    }
    return *reason == reasons::exited ? "the program exited in the middle of the run"
                                      : "the monitor gave up; the program's log says why";
}

}  // namespace

bool contains(const Spans& spans, std::uint64_t record) {
    const auto after = spans.upper_bound(record);
    return after != spans.begin() && record < std::prev(after)->second;
}

Spans Coverage::shared_records(const Range<std::uint32_t>& ranks) const {
    std::map<std::uint64_t, std::int64_t> changes;
    std::int64_t all = 0;
    for (const auto& [rank, seen] : ranks_) {
        if (seen.spans.empty() || !ranks.contains(rank)) {
            continue;
        }
        ++all;
        for (const auto& [first, end] : seen.spans) {
            ++changes[first];
            --changes[end];
        }
    }
    Spans shared;
    std::int64_t holders = 0;
    for (auto at = changes.begin(); at != changes.end(); ++at) {
        holders += at->second;
        if (holders == all) {
            shared[at->first] = std::next(at)->first;
        }
    }
    return shared;
}

bool Coverage::any_ended_as(const std::string& reason) const {
    return std::any_of(ranks_.begin(), ranks_.end(),
                       [&](const auto& rank) { return rank.second.end_reason == reason; });
}

std::uint64_t Coverage::records_end(std::uint32_t rank) const {
    const auto seen = ranks_.find(rank);
    return seen == ranks_.end() || seen->second.spans.empty() ? 0
                                                              : seen->second.spans.rbegin()->second;
}

bool insert(Spans& spans, std::uint64_t first, std::uint64_t count) {
    const auto after = spans.lower_bound(first + count);
    if (after != spans.begin()) {
        auto& before_end = std::prev(after)->second;
        if (before_end > first) {
            return false;
        }
        if (before_end == first) {
            before_end += count;
            return true;
        }
    }
    spans[first] = first + count;
    return true;
}

void Coverage::add_end(std::uint32_t rank, const format::Entries& end) {
    ranks_[rank].end_reason = fact(end, "reason").value_or("");
    ranks_[rank].promised_records = number_fact(end, "records").value_or(0);
}

std::optional<std::string> Coverage::missing_records(const Seen& seen) {
    if (seen.spans.empty()) {
        return "all records are missing";
    }
    Ranges missing;
    std::uint64_t next = 0;
    for (const auto& [first, end] : seen.spans) {
        missing.add(next, first);
        next = end;
    }
    missing.add(next, seen.promised_records);
    return missing.empty() ? std::nullopt
                           : std::optional("missing " + missing.named("record") +
                                           " (record 0 is start-up; the steps follow)");
}

std::vector<std::string> Coverage::gaps(std::uint32_t rank_count) const {
    std::map<std::string, Ranges> ranks_by_gap;
    Ranges absent;
    std::uint64_t next = 0;
    for (const auto& [rank, seen] : ranks_) {
        absent.add(next, rank);
        next = std::uint64_t{rank} + 1;
        const auto undescribed =
            seen.described ? std::nullopt
                           : std::optional<std::string>("the host and settings are missing");
        for (const auto& gap : {undescribed, missing_records(seen), bad_ending(seen.end_reason)}) {
            if (gap) {
                ranks_by_gap[*gap].add(rank, next);
            }
        }
    }
    absent.add(next, rank_count);

    std::vector<std::string> sentences;
    if (!absent.empty()) {
        sentences.push_back(absent.named("rank") + ": missing altogether");
    }
    for (const auto& [gap, ranks] : ranks_by_gap) {
        if (sentences.size() == 2 * max_listed) {
            sentences.emplace_back("other ranks have gaps too");
            break;
        }
        sentences.push_back(ranks.named("rank") + ": " + gap);
    }
    return sentences;
}

}  // namespace foamscope::analysis
