// Sums blocks into a profile as they are read, so memory does not grow with ranks times steps.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "analysis/allowance.h"
#include "analysis/coverage.h"
#include "analysis/profile.h"
#include "analysis/progress.h"
#include "analysis/record_sums.h"
#include "analysis/selector.h"
#include "analysis/trace_index.h"
#include "format/scanner.h"

namespace foamscope::analysis {

/// The bulky parts, which are left out unless asked for.
struct Detail {
    bool steps = false;
    bool topology = false;
    Selection selection = {};
    Progress progress = {};
    /// These two are shown what a profile does not keep, as it is read.
    std::function<void(const AddedSteps&)> on_steps = {};
    std::function<void(std::uint32_t rank, const format::Entries&)> on_subdomain = {};
};

class ProfileBuilder {
public:
    /// Only blocks of `run_id` count; without one, those of the first block's run.
    ProfileBuilder(const Detail& detail, std::optional<std::uint64_t> run_id);
    ProfileBuilder(const ProfileBuilder&) = delete;
    ProfileBuilder& operator=(const ProfileBuilder&) = delete;

    /// The blocks that follow come from this file.
    void begin_file(const std::filesystem::path& file, std::uint64_t bytes);

    /// They come from the file that was begun as number `index`, which has grown by `bytes`.
    void resume_file(std::uint32_t index, std::uint64_t bytes);

    /// These throw format::Malformed, and then have added nothing to the sums.
    void add(const format::Block& block);
    void add_trace(const format::Skimmed& block);

    [[nodiscard]] const Coverage& coverage() const { return coverage_; }

    /// Leaves all other records out of the sums, and all samples.
    void restrict_to(Spans records) {
        selector_.restrict_to(std::move(records));
        keeps_samples_ = false;
    }

    /// If the selection has matched nothing: what the capture has instead.
    [[nodiscard]] std::optional<std::string> mismatch() const {
        return selector_.mismatch(profile_.rank_count);
    }

    /// The facts and the sums by rank and scope as they stand. What finish() derives is absent,
    /// and ranks without a measured span are still there.
    [[nodiscard]] const Profile& so_far() const { return profile_; }

    /// What finish() would give now, but for samples that wait for their selected records.
    [[nodiscard]] Profile snapshot() const;

    /// Only coverage() may be used after this.
    Profile finish() &&;

private:
    struct EarlySamples {
        std::uint64_t last_record = 0;
        std::string content;
    };

    bool is_of_this_run(const format::Origin& origin);
    void add_facts(std::uint32_t rank, format::Facts&& facts);
    void add_section(std::uint32_t rank, format::Section&& section, bool is_described);
    void add_records(const format::Origin& origin, std::string_view content);
    void add_or_hold_samples(std::uint32_t rank, const std::string& content);
    void add_picked_samples(std::uint32_t rank, std::string_view content);
    void release_samples(std::uint32_t rank, std::uint64_t records_end);
    void conclude(Profile& profile, TraceIndex traces) const;

    bool keeps_topology_;
    bool keeps_samples_ = true;
    decltype(Detail::on_subdomain) on_subdomain_;
    std::optional<std::uint64_t> run_id_;
    Profile profile_;
    Allowance allowance_;
    Coverage coverage_;
    Selector selector_;
    RecordSums sums_;
    TraceIndex traces_;
    format::Records records_;  ///< Kept for its memory.
    std::set<std::pair<std::string, format::Entries>> known_sections_;
    std::map<std::uint32_t, std::deque<EarlySamples>> early_samples_;
    std::uint32_t file_ = 0;
    std::uint64_t foreign_blocks_ = 0;
    std::uint64_t repeated_blocks_ = 0;
};

}  // namespace foamscope::analysis
