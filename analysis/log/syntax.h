// What one line of a log says, in openfoam.com's words or openfoam.org's. Views are into the line.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace foamscope::analysis::logs::line {

/// "Time = 0.1", or "Time = 0.1s".
struct StepStart {
    double time = 0;
    /// "Iteration: 3" or "Crank angle = 3", which a few solvers print in place of a time.
    bool is_stand_in = false;
};

/// "ExecutionTime = 1.25 s  ClockTime = 2 s".
struct Clocks {
    double cpu_s = 0;
    double wall_s = 0;
};

struct Solve {
    std::string_view region;  ///< From foamMultiRun's prefix.
    std::string_view solver;
    std::string_view field;
    std::uint32_t iterations = 0;
    std::optional<double> initial_residual = {};  ///< May be infinite, or not a number.
    std::optional<double> final_residual = {};
};

/// "Solving for fluid region air". Empty for a solve of several regions at once.
struct Region {
    std::string_view name;
    bool is_fluid = false;
};

/// "nProcs : 4".
struct Header {
    std::string_view key;
    std::string_view value;
};

struct Cells {
    double count = 0;
};

/// Of one cloud.
struct Parcels {
    double count = 0;
};

struct End {};

/// A sign that the run is being stopped.
struct Failure {
    std::string_view cause;  ///< "a fatal error"; a constant.
};

/// Any other line, without its launcher's tag.
struct Other {
    std::string_view text;
};

using Line =
    std::variant<Other, StepStart, Clocks, Solve, Region, Header, Cells, Parcels, End, Failure>;

/// Of ranks other than the master, only a Failure is heard.
Line parse(std::string_view text);

/// True for what only OpenFOAM prints.
bool marks_a_log(const Line& line);

}  // namespace foamscope::analysis::logs::line
