// Sums up one span of a rank's run, and turns it into the cells of a record.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "format/records_builder.h"
#include "monitor/core/process.h"
#include "monitor/core/scope_tree.h"
#include "monitor/trees/trees.h"

namespace foamscope::monitor {

/// One call of a linear solver: one "Solving for" line of the log.
struct Solve {
    std::string_view region;
    std::string_view field;
    std::string_view solver;
    std::uint64_t iterations = 0;
    double initial_residual = 0;
    double final_residual = 0;
    std::uint64_t ticks = 0;
    std::uint64_t mpi_ticks = 0;
    bool hit_limit = false;  ///< It stopped at maxIter, short of its tolerances.
};

/// Belongs to the tally's owner. It does no floating-point arithmetic.
class Recorder {
public:
    /// Further equations are summed under the field "(others)".
    static constexpr std::size_t max_equations = 1024;

    explicit Recorder(const Trees* trees = nullptr);

    ScopeTree& scope_tree() { return scope_tree_; }
    void add(const Solve& solve);
    [[nodiscard]] bool span_has_solves() const;

    /// Ends the span, starts the next at the same instant, and empties the tally's traffic.
    /// The result, which includes `gauges`, is valid until the next call.
    std::span<const format::Cell> close(format::RecordKind kind,
                                        std::span<const format::Cell> gauges);

    /// What the cells so far refer to. Each table only ever grows at its end.
    [[nodiscard]] const format::Tables& tables() const { return tables_; }

private:
    struct EquationSums {
        std::uint64_t solves = 0;
        std::uint64_t iterations = 0;
        std::uint64_t limit_hits = 0;
        std::uint64_t ticks = 0;
        std::uint64_t mpi_ticks = 0;
        double initial_residual = 0;
        double final_residual = 0;
    };

    EquationSums& sums_of(const Solve& solve);
    [[nodiscard]] std::uint64_t to_ns(std::uint64_t ticks) const;
    void put(format::Metric metric, std::size_t subject, std::uint64_t value,
             std::size_t bucket = 0);
    void drain_scopes(const Reading& now);
    void drain_equations();
    void drain_traffic(intercept::Traffic& traffic, auto take);
    void drain_served();
    std::size_t subject_of_call(std::size_t call);

    std::uint64_t begin_ns_;
    Reading begin_;
    std::uint64_t span_ns_ = 0;
    std::uint64_t span_ticks_ = 0;
    ScopeTree scope_tree_;
    ResidentMemory resident_memory_;
    format::Tables tables_;
    std::vector<EquationSums> equations_;
    std::array<std::size_t, intercept::call_count> call_numbers_{};  ///< Table index + 1.
    const Trees* trees_;
    Served served_{};  ///< At the span's start.
    std::vector<format::Cell> cells_;
};

}  // namespace foamscope::monitor
