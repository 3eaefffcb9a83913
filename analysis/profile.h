// A capture, summed over its records. Start-up is kept apart from every other sum.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/hotspots.h"
#include "analysis/selection.h"
#include "format/events.h"
#include "format/facts.h"
#include "format/records.h"

namespace foamscope::analysis {

/// Three exclusive parts of wall time.
struct Times {
    double compute_s = 0;
    double mpi_s = 0;
    double io_s = 0;

    [[nodiscard]] double total_s() const { return compute_s + mpi_s + io_s; }

    Times& operator+=(const Times& other) {
        compute_s += other.compute_s;
        mpi_s += other.mpi_s;
        io_s += other.io_s;
        return *this;
    }

    Times operator/(double divisor) const {
        return {compute_s / divisor, mpi_s / divisor, io_s / divisor};
    }
};

struct Sent {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
};

/// What was received through one copy engine of the transport.
struct Moved {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    std::uint64_t helped_bytes = 0;  ///< Those of them that the senders copied.
};

/// One rank's part in the single-copy transport.
struct RankTransport {
    format::Entries facts;  ///< Its latest section `transport`.
    std::array<Moved, format::engine_names.size()> moved{};
};

/// One equation on one rank, over one step or many.
struct Solves {
    std::uint64_t solves = 0;
    std::uint64_t iterations = 0;
    double time_s = 0;
    double mpi_s = 0;
    std::optional<double> initial_residual;  ///< Of the first solve.
    std::optional<double> final_residual;    ///< Of the last.
    std::uint64_t limit_hits = 0;            ///< Solves that stopped at maxIter.
};

/// One rank over one step or many. Sizes are those of the last step; memory is the peak.
struct Usage {
    double wall_s = 0;
    Times time;
    std::uint64_t written_bytes = 0;
    std::optional<std::uint64_t> resident_bytes;
    std::optional<std::uint64_t> cells;
    std::optional<std::uint64_t> processor_faces;
    std::optional<std::uint64_t> parcels;
    std::optional<std::uint64_t> internal_faces;
    std::optional<std::uint64_t> face_span;  ///< See format::Metric.
    std::optional<double> cpu_s;             ///< That the measured thread was on a processor.
    std::optional<std::uint64_t> voluntary_switches;
    std::optional<std::uint64_t> involuntary_switches;
    std::optional<std::uint64_t> cpu_migrations;
};

/// One rank over the steps of one column of the rank x step grid. Times are sums; sizes are the
/// last step's, and 0 if unknown.
struct GridCell {
    float compute_s = 0;
    float mpi_s = 0;
    float io_s = 0;
    float cells = 0;
    float parcels = 0;
    float resident_bytes = 0;
};

/// One step over all ranks or, for a program without steps, one slice of wall time.
struct StepSums {
    std::uint64_t record = 0;  ///< The step's record number, which is also its trace window.
    std::int64_t index = 0;    ///< OpenFOAM's time index, or the slice's number.
    double time = 0;           ///< Simulated time, or wall seconds at the slice's end.
    std::uint32_t ranks = 0;   ///< That have this step.
    double wall_s = 0;         ///< Of the longest rank.
    Times mean;
    double busiest_s = 0;  ///< The most time that any rank spent outside MPI.
    std::array<double, format::phase_count> phase_s{};  ///< Means, by format::ScopeKind.
    std::uint64_t iterations = 0;                       ///< Of all linear solvers, as in the log.
    std::uint64_t cells = 0;                            ///< This and the rest are sums over ranks.
    std::uint64_t parcels = 0;
    std::uint64_t resident_bytes = 0;
    std::uint64_t written_bytes = 0;
};

/// The entries of Profile::series that one column of the grid covers.
struct GridColumn {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// Where a block of events lies. It has not been read, and may be damaged.
struct TraceBlock {
    std::uint32_t file = 0;  ///< An index into Profile::files.
    std::uint32_t rank = 0;
    std::uint64_t offset = 0;
    format::EventsLabel label;
};

struct Rank {
    format::Entries facts;
    Usage usage;
    std::uint64_t steps = 0;
    std::optional<double> startup_s;
    std::map<format::Equation, Solves> equations;
    std::map<std::uint32_t, Sent> peers;  ///< By world rank.
    std::vector<Times> scopes;   ///< Without children, by index in Profile::scopes; may be shorter.
    std::vector<GridCell> grid;  ///< One for each of Profile::grid_columns.
    /// PAPI's events by name, each by phase.
    std::map<std::string, std::array<std::uint64_t, format::phase_count>> counters;
    std::optional<RankTransport> transport;  ///< Empty unless the component was loaded.
};

/// Summed over ranks, without children. A scope comes after its parent.
struct ScopeSums {
    format::Scope scope;
    Times self;
    std::uint64_t entries = 0;
    std::uint64_t mpi_calls = 0;
};

struct BackendSums {
    std::uint64_t calls = 0;
    double time_s = 0;
};

/// Summed over ranks.
struct CallSums {
    std::uint64_t calls = 0;
    std::uint64_t bytes = 0;
    double time_s = 0;
    std::array<std::uint64_t, format::size_buckets> sizes{};
    /// As in format::backend_names. All 0 where tree collectives were off.
    std::array<BackendSums, format::backend_names.size()> served{};
};

struct Step {
    std::int64_t index = 0;
    double time = 0;
    std::map<std::uint32_t, Usage> ranks;
    std::map<format::Equation, Solves> equations;  ///< As the lowest rank saw them.
};

/// What reading the traces needs to know of a rank.
struct TracedRank {
    std::string host;
    std::uint32_t world_rank = 0;
    /// For each scope of the rank's longest table, its index in Profile::scopes.
    std::vector<std::uint32_t> scope_numbers;
};

struct Profile {
    static constexpr std::size_t max_grid_columns = 256;

    Selection selection;  ///< What the sums cover.
    std::string path;
    std::uint64_t run_id = 0;
    std::uint32_t rank_count = 0;
    std::uint64_t capture_bytes = 0;
    format::Entries run;
    std::map<std::string, format::Entries> hosts;
    std::vector<format::Entries> solvers;

    std::map<std::uint32_t, Rank> ranks;  ///< Only those that have a measured span.
    std::vector<ScopeSums> scopes;
    std::map<std::string, CallSums> calls;
    std::optional<std::map<std::uint64_t, Step>> steps;  ///< By record number, if asked for.

    /// Sections of facts that have no member of their own, such as `control`, by name.
    std::multimap<std::string, format::Entries> sections;
    std::vector<StepSums> series;  ///< In order.
    std::vector<GridColumn> grid_columns;
    Hotspots hotspots;

    /// These three cover every rank and step, whatever is selected: a wait has two sides.
    std::vector<std::filesystem::path> files;
    std::vector<TraceBlock> trace_blocks;  ///< Each rank's are in the order of their writing.
    std::map<std::uint32_t, TracedRank> traced_ranks;

    /// Where the ranks have lost different steps: their usage over the steps that all still have.
    std::optional<std::vector<Usage>> shared_steps;

    /// One sentence for each thing that is missing or damaged.
    std::vector<std::string> problems;
    bool complete = false;  ///< Each rank ended in order, and none of its records is missing.
};

inline std::optional<std::string> fact(const format::Entries& entries, const std::string& key) {
    const auto found = entries.find(key);
    return found == entries.end() ? std::nullopt : std::optional(found->second);
}

/// Nothing if the fact is absent or not a whole number.
std::optional<std::uint64_t> number_fact(const format::Entries& entries, const std::string& key);

inline std::uint32_t world_rank_of(std::uint32_t number, const Rank& rank) {
    return static_cast<std::uint32_t>(number_fact(rank.facts, "world_rank").value_or(number));
}

/// The fvSolution keywords of one of Profile::solvers.
format::Entries settings_of(const format::Entries& solver);

/// The least and the most bytes of a message in CallSums::sizes[bucket]; the last has no most.
std::pair<std::uint64_t, std::optional<std::uint64_t>> bytes_of_bucket(std::size_t bucket);

}  // namespace foamscope::analysis
