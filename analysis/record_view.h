// Sums the columns of a records block over some of its rows.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/profile.h"
#include "analysis/seconds.h"

namespace foamscope::analysis {

/// One value for each row, or none if the column is absent.
using Values = std::span<const std::uint64_t>;

/// Some rows of a block. Nearly always they are one run, which sums fast.
class Rows {
public:
    struct Run {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    Rows() = default;
    explicit Rows(std::uint32_t only) { add(only); }

    /// Rows are added in rising order.
    void add(std::uint32_t row) {
        if (runs_.empty() || runs_.back().end != row) {
            runs_.push_back({row, row});
        }
        ++runs_.back().end;
    }

    [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
    [[nodiscard]] std::uint64_t total(Values values) const;

    void for_each(auto visit) const {
        for (const auto [begin, end] : runs_) {
            for (auto row = begin; row < end; ++row) {
                visit(row);
            }
        }
    }

private:
    std::vector<Run> runs_;
};

/// Finds a block's columns. The records outlive it.
class RecordView {
public:
    explicit RecordView(const format::Records& records);

    [[nodiscard]] const format::Records& records() const { return records_; }

    /// Those of one metric, for any subject.
    [[nodiscard]] std::span<const format::Column> columns(format::Metric metric) const;

    /// For the metrics whose subject is the record.
    [[nodiscard]] Values column(format::Metric metric) const {
        return own_[static_cast<std::size_t>(metric)];
    }
    /// For any other.
    [[nodiscard]] Values column(format::Metric metric, std::uint32_t subject) const;
    [[nodiscard]] std::uint64_t at(format::Metric metric, std::uint32_t row) const {
        return column(metric).empty() ? 0 : column(metric)[row];
    }

    [[nodiscard]] bool is(format::RecordKind kind, std::uint32_t row) const {
        return at(format::Metric::record_kind, row) == static_cast<std::uint64_t>(kind);
    }
    [[nodiscard]] std::int64_t time_index(std::uint32_t row) const {
        return static_cast<std::int64_t>(at(format::Metric::time_index, row));
    }
    /// Always finite.
    [[nodiscard]] double time_value(std::uint32_t row) const;

    /// All but the parts of the time, which RowSums has.
    [[nodiscard]] Usage usage(const Rows& rows) const;

    /// `equation` is an index into the block's table.
    [[nodiscard]] Solves solves(std::uint32_t equation, const Rows& rows) const;

private:
    const format::Records& records_;
    std::array<Values, 20> own_;
};

/// For each row of a block, the sums over its scopes and equations.
struct RowSums {
    std::vector<std::uint64_t> compute_ns;
    std::vector<std::uint64_t> mpi_ns;
    std::vector<std::uint64_t> io_ns;
    std::array<std::vector<std::uint64_t>, format::phase_count> phase_ns;
    std::vector<std::uint64_t> iterations;

    /// `phases` has one entry for each scope of the block.
    void assign(const RecordView& view, std::span<const format::ScopeKind> phases);

    [[nodiscard]] Times time(std::uint32_t row) const {
        return {seconds(compute_ns[row]), seconds(mpi_ns[row]), seconds(io_ns[row])};
    }
    [[nodiscard]] Times time(const Rows& rows) const {
        return {seconds(rows.total(compute_ns)), seconds(rows.total(mpi_ns)),
                seconds(rows.total(io_ns))};
    }
};

/// Adds the span that follows `sum`.
void append(Usage& sum, const Usage& next);
void append(Solves& sum, const Solves& next);

}  // namespace foamscope::analysis
