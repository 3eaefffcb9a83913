// A capture, summed over its records. Start-up is kept apart from every other sum.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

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

/// One equation on one rank, over one step or many.
struct Solves {
    std::uint64_t solves = 0;
    std::uint64_t iterations = 0;
    double time_s = 0;
    double mpi_s = 0;
    std::optional<double> initial_residual;  ///< Of the first solve.
    std::optional<double> final_residual;    ///< Of the last.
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
};

struct Rank {
    format::Entries facts;
    Usage usage;
    std::uint64_t steps = 0;
    std::optional<double> startup_s;
    std::map<format::Equation, Solves> equations;
    std::map<std::uint32_t, Sent> peers;  ///< By world rank.
};

/// Summed over ranks, without children. A scope comes after its parent.
struct ScopeSums {
    format::Scope scope;
    Times self;
    std::uint64_t entries = 0;
    std::uint64_t mpi_calls = 0;
};

/// Summed over ranks.
struct CallSums {
    std::uint64_t calls = 0;
    std::uint64_t bytes = 0;
    double time_s = 0;
    std::array<std::uint64_t, format::size_buckets> sizes{};
};

struct Step {
    std::int64_t index = 0;
    double time = 0;
    std::map<std::uint32_t, Usage> ranks;
    std::map<format::Equation, Solves> equations;  ///< As the lowest rank saw them.
};

struct Profile {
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

/// The fvSolution keywords of one of Profile::solvers.
format::Entries settings_of(const format::Entries& solver);

/// The least and the most bytes of a message in CallSums::sizes[bucket]; the last has no most.
std::pair<std::uint64_t, std::optional<std::uint64_t>> bytes_of_bucket(std::size_t bucket);

}  // namespace foamscope::analysis
