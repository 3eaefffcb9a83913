// Turns a placement into the files and the command that make a launcher follow it.
#pragma once

#include <span>
#include <string_view>

#include "mapping/launchers/job.h"

namespace foamscope::mapping {

struct LauncherFile {
    std::string path;
    std::string text;
};

struct Launch {
    std::vector<LauncherFile> files;  ///< Job::file, and others whose names begin with it.
    std::string command;              ///< For a shell. The program follows it.
    std::vector<std::string> notes;   ///< What the user must know, a sentence each.
};

struct Launcher {
    std::string_view name;
    std::string_view title;
    std::string_view usual_file;
    /// Writes nothing. Throws std::runtime_error, in words for a user, for a job that the
    /// launcher cannot be told.
    Launch (*launch)(const Job&);
};

std::span<const Launcher> launchers();

/// The one that goes with what MPI_Get_library_version or `mpirun --version` says, or null.
const Launcher* launcher_for(std::string_view mpi);

Launch launch_open_mpi_4(const Job& job);
Launch launch_open_mpi_5(const Job& job);
Launch launch_hydra(const Job& job);
Launch launch_slurm(const Job& job);
Launch launch_cray(const Job& job);

/// Ends an srun command, with what binds each of its tasks to that task's slot.
void add_slurm_binding(const Job& job, Launch& launch);

}  // namespace foamscope::mapping
