// The recording of a program: from MPI_Init to MPI_Finalize, or of a serial OpenFOAM program from
// the opening of its case to its exit.
#pragma once

namespace foamscope::preload {

/// Collective over MPI_COMM_WORLD, right after MPI has started.
void begin_session() noexcept;

/// Collective over MPI_COMM_WORLD, right before MPI ends.
void end_session() noexcept;

bool session_has_begun() noexcept;

/// Before main(). If the program is OpenFOAM's, its steps, solves and scopes are recorded too.
void follow_openfoam() noexcept;

/// As opposed to a child of the program that `foamscope run` started.
bool is_launched_process();

}  // namespace foamscope::preload
