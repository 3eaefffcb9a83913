// Sums blocks into a profile as they are read, so memory does not grow with the steps.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "analysis/coverage.h"
#include "analysis/profile.h"
#include "analysis/progress.h"
#include "format/block.h"

namespace foamscope::analysis {

/// The bulky parts, which are left out unless asked for.
struct Detail {
    bool steps = false;
    bool topology = false;
    Selection selection = {};
    Progress progress = {};
};

class ProfileBuilder {
public:
    /// Names and settings that a capture may make us keep. Compression would otherwise let a
    /// small file fill the memory.
    static constexpr std::uint64_t max_kept_bytes = 256U << 20U;

    /// Only blocks of `run_id` count; without one, those of the first block's run.
    ProfileBuilder(Detail detail, std::optional<std::uint64_t> run_id);

    /// Throws format::Malformed, and then has added nothing to the sums.
    void add(const format::Block& block);

    [[nodiscard]] const Coverage& coverage() const { return coverage_; }

    /// Leaves all other records out of the sums.
    void restrict_to(Spans records) { only_ = std::move(records); }

    Profile finish() &&;

private:
    void add(std::uint32_t rank, format::Facts&& facts);
    void add(std::uint32_t rank, const format::Records& records);
    /// Returns, for each record, whether it counts towards the sums.
    std::vector<bool> add_rows(std::uint32_t rank, const format::Records& records);
    void add_columns(Rank& rank, const format::Records& records,
                     const std::vector<std::uint32_t>& scope_numbers,
                     const std::vector<bool>& counts);
    void add_step(std::uint64_t number, std::uint32_t rank, Step step);
    std::vector<std::uint32_t> merge_scopes(const std::vector<format::Scope>& scopes);
    void keep(std::uint64_t bytes);

    Detail detail_;
    std::optional<std::uint64_t> run_id_;
    std::optional<Spans> only_;
    Profile profile_;
    Coverage coverage_;
    std::map<format::Scope, std::uint32_t> scope_numbers_;
    std::uint64_t kept_bytes_ = 0;
    std::uint64_t foreign_blocks_ = 0;
    std::uint64_t repeated_blocks_ = 0;
};

}  // namespace foamscope::analysis
