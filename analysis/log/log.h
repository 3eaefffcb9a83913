// What a solver's log holds, over the selected steps.
#pragma once

#include <cmath>
#include <deque>
#include <limits>

#include "analysis/profile.h"

namespace foamscope::analysis::logs {

/// Small, since all of them are kept.
struct LoggedStep {
    static constexpr float untimed = std::numeric_limits<float>::quiet_NaN();

    double time = 0;
    std::uint32_t number = 0;  ///< From 1, through the whole file: a log has no time index.
    std::uint32_t iterations = 0;
    float cpu_s = untimed;
    float wall_s = untimed;
    float cells = 0;  ///< This and the next are 0 if unknown.
    float parcels = 0;

    [[nodiscard]] bool is_timed() const { return !std::isnan(cpu_s); }
};

/// Where the wall times of a run's steps come from. Each is less direct than the one before.
enum class WallClock : std::uint8_t {
    clock_time,
    execution_time,  ///< ClockTime agrees with it, to within its whole seconds.
    scaled,          ///< ExecutionTime, stretched over each few seconds to match ClockTime.
};

/// One start of a solver.
struct LoggedRun {
    format::Entries header;  ///< "Exec", "Case", "nProcs", "commsType" and so on, as printed.
    std::map<std::string, std::uint64_t> hosts;  ///< With their numbers of ranks.
    std::size_t first = 0;                       ///< Its part of Log::steps.
    std::size_t count = 0;
    /// Whether its first step's times are still those since the program began.
    bool begins_at_zero = false;
    bool has_beginning = false;  ///< The file shows how it started.
    bool has_fine_clock = false;
    bool has_ended = false;
    std::string_view failure;  ///< See line::Failure.
    bool has_unfinished_step = false;

    WallClock clock = WallClock::execution_time;
    double wall_s = 0;
    double cpu_s = 0;
    std::optional<double> startup_s;  ///< An estimate.

    [[nodiscard]] std::string program() const;
    [[nodiscard]] std::optional<std::uint32_t> ranks() const;
};

/// The fields that one entry of fvSolution serves: a scalar, or the components of a vector.
struct LoggedSolver {
    std::string region;
    std::string solver;
    std::string entry;  ///< "U".
    std::vector<std::string> fields = {};
    Solves solves = {};  ///< Its time is not set.
    /// The count at which solves pile up as they do at maxIter.
    std::optional<std::uint32_t> limit = {};
    double decades = 0;  ///< By which a solve lowers its residual, in the mean.
    bool passes_round_off = false;
    /// CPU time, estimated from how that of a step follows this solver's iterations.
    std::optional<double> cpu_s = {};
};

struct Log {
    std::uint64_t bytes = 0;
    std::vector<LoggedRun> runs;  ///< Never empty.
    std::deque<LoggedStep> steps;
    std::map<format::Equation, Solves> equations;
    std::vector<LoggedSolver> solvers;
    /// One for each of `steps`, if asked for.
    std::optional<std::vector<std::map<format::Equation, Solves>>> step_equations;
    std::optional<std::uint64_t> cells;  ///< At the last step, as is the next.
    std::optional<std::uint64_t> parcels;
    std::vector<std::string> problems;
    bool complete = false;  ///< The file is whole, and its last run ended in order.

    /// The one with the most steps. Runs may differ in ranks or settings, so trends are its alone.
    [[nodiscard]] const LoggedRun& main_run() const;
    [[nodiscard]] double sum(double LoggedRun::*time) const;
    /// The least direct of the runs'.
    [[nodiscard]] WallClock clock() const;
};

}  // namespace foamscope::analysis::logs
