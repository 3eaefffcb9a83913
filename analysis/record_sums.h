// Adds blocks of records to a profile's sums by rank, scope, equation and call.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "analysis/allowance.h"
#include "analysis/record_view.h"
#include "analysis/selector.h"
#include "analysis/series.h"

namespace foamscope::analysis {

/// The selected steps of one block, as they are added to the profile.
struct AddedSteps {
    const format::Origin& origin;
    const Rank& rank;  ///< With these steps in it.
    const RecordView& view;
    const RowSums& sums;
    const Rows& rows;
    /// For each scope of the block, its index in Profile::scopes.
    const std::vector<std::uint32_t>& scope_numbers;
};

class RecordSums {
public:
    RecordSums(Profile& profile, Allowance& allowance,
               std::function<void(const AddedSteps&)> on_steps)
        : profile_(profile), allowance_(allowance), on_steps_(std::move(on_steps)) {}

    /// Makes room for what a block's tables name. Throws format::Malformed.
    void use_tables(std::uint32_t rank, const format::Tables& tables);

    /// `records` have the tables that were used last.
    void add(const format::Origin& origin, const format::Records& records, const Picked& picked);

    /// Completes the profile, once the ranks' facts are known.
    void finish();

    /// Completes a copy of the profile instead, so that more can be added here.
    void finish_copy(Profile& copy) const;

private:
    using Counters = std::map<std::uint32_t, std::array<std::uint64_t, format::phase_count>>;

    void merge_scopes(const std::vector<format::Scope>& scopes);
    void add_equations(Rank& rank, const RecordView& view, const Rows& rows);
    void add_column(Rank& rank, Counters& counters, const format::ColumnKey& key,
                    std::uint64_t total);
    void add_step(std::uint32_t rank, const RecordView& view, std::uint32_t row);

    Profile& profile_;
    Allowance& allowance_;
    std::function<void(const AddedSteps&)> on_steps_;
    std::map<format::Scope, std::uint32_t> known_scopes_;
    std::map<std::uint32_t, Counters> counters_;  ///< By rank, then by the number of the name.
    StepSeries steps_;
    SliceSeries slices_;
    RowSums row_sums_;

    /// The tables used last, which most blocks repeat, and where their entries lead.
    format::Tables tables_;
    bool are_tables_merged_ = false;
    std::vector<std::uint32_t> scope_numbers_;
    std::size_t scopes_needed_ = 0;
    std::vector<format::ScopeKind> phases_;
    std::vector<CallSums*> calls_;
};

}  // namespace foamscope::analysis
