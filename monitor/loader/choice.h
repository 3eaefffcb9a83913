// Which of the installed function objects suits the running solver. Each is in a folder whose name
// says what it was built for, such as v2412-DPInt32-openmpi.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace foamscope::loader {

struct Solver {
    /// openfoam.com's release. The other forks have no such number.
    std::optional<int> api;
    /// As the log's line "Arch" has it: "LSB;label=32;scalar=64".
    std::string arch;
    /// "openmpi", "mpich" for any other, and empty if none is loaded.
    std::string mpi;
};

/// Prefers the solver's MPI. With another, the function object still records a serial run, and
/// refuses a parallel one by itself.
std::optional<std::string> choose_build(const Solver& solver,
                                        const std::vector<std::string>& builds);

/// Why none of `builds` was chosen, and what to do.
std::string explain_refusal(const Solver& solver, const std::vector<std::string>& builds);

}  // namespace foamscope::loader
