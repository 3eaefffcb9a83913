// The figures of every rank, scope and equation for every step, which a Profile does not keep.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "analysis/record_sums.h"
#include "analysis/view/run.h"

namespace foamscope::analysis::view {

/// One rank over one step or several. There are millions of these, so it is small.
struct RankStep {
    static constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

    std::uint64_t compute_ns = 0;
    std::uint64_t mpi_ns = 0;
    std::uint64_t io_ns = 0;
    std::uint64_t resident_bytes : 63 = 0;  ///< The peak; 0 if unknown.
    std::uint64_t is_recorded : 1 = 0;
    std::uint32_t cells = unknown;  ///< Of the last step, as are the parcels.
    std::uint32_t parcels = unknown;

    /// Adds the span that follows this one.
    void append(const RankStep& next);
};

struct EquationStep {
    /// Every rank has the same counts and residuals, so they are taken from the lowest.
    Solves of_lowest;
    std::uint32_t lowest = RankStep::unknown;
    std::uint64_t time_ns = 0;  ///< Summed over ranks, as is the next.
    std::uint64_t mpi_ns = 0;

    void append(const EquationStep& next);
};

/// A column is one step or, in a run that is too large for that, several neighbours. Each row has
/// one entry for each column.
struct History {
    /// The metrics from format::Metric::scope_entries on.
    static constexpr std::size_t scope_metrics = 5;

    /// The entries of Profile::series that each column covers.
    std::vector<GridColumn> columns;
    std::map<std::uint32_t, std::vector<RankStep>> ranks;
    /// Summed over ranks: by index in Profile::scopes, times scope_metrics, plus the metric.
    std::vector<std::vector<std::uint64_t>> scopes;
    std::map<format::Equation, std::vector<EquationStep>> equations;
};

class HistoryBuilder {
public:
    HistoryBuilder(const Selection& selection, const Limits& limits)
        : selection_(selection), limits_(limits) {}

    void add(const AddedSteps& steps);

    /// `profile` was built from the same steps. If there were none, its slices of wall time become
    /// the columns, without scopes or equations.
    History finish(const Profile& profile) &&;

private:
    /// Where one step of a block goes.
    struct Move {
        std::uint32_t row = 0;
        std::uint32_t slot = 0;
    };

    [[nodiscard]] std::int64_t key_of(std::uint64_t record) const;
    void find_equations(const AddedSteps& steps);
    void make_room(const AddedSteps& steps);
    void find_slots(const AddedSteps& steps);
    /// Puts the columns in order, each 2^`shift` records wide.
    void regroup(unsigned shift);
    void add_rank(const AddedSteps& steps);
    void add_scopes(const AddedSteps& steps);
    void add_equations(const AddedSteps& steps);

    Selection selection_;
    Limits limits_;
    History history_;  ///< Until it is finished, rows are by slot, and may be short.
    /// Steps arrive in any order, so a column takes the next free slot when it is first met.
    std::map<std::int64_t, std::uint32_t> slots_;
    unsigned shift_ = 0;
    std::vector<Move> moves_;
    /// For each of the block's columns of solves, its row; null if nothing was solved.
    std::vector<std::vector<EquationStep>*> equation_rows_;
};

}  // namespace foamscope::analysis::view
