// The command that starts the solver.
#pragma once

#include <optional>

#include "tune/process.h"

namespace foamscope::tune {

/// Splits a command as a shell would, with its variables but without running anything. Words that
/// name files of the current directory become absolute. Throws std::runtime_error.
Words split_command(const std::string& command);

/// What -n, -np or --ntasks says, if the launcher has one.
std::optional<std::uint32_t> ranks_in(const Words& launcher);

struct Launch {
    Words launcher;  ///< With the number of ranks. Empty for a serial run without one.
    Words solver;    ///< With its own arguments, but not -parallel.
    std::uint32_t ranks = 1;

    /// `flags` follow the launcher's name, and `wrapper` comes before the program.
    [[nodiscard]] Words command(const Words& program, const Words& flags = {},
                                const Words& wrapper = {}) const;
};

/// `launcher` may be empty, or lack the number of ranks.
Launch launch_of(Words launcher, Words solver, std::uint32_t ranks);

/// The launcher's flags for each way to bind the ranks. None if it is told how to bind already, or
/// is of an unknown kind.
std::vector<Words> bindings_of(const Launch& launch, const std::string& mpi);

}  // namespace foamscope::tune
