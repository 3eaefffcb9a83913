// The recording of a program that has no time steps, from MPI_Init to MPI_Finalize.
#pragma once

#include <string>

namespace foamscope::preload {

/// Collective over MPI_COMM_WORLD, right after MPI has started.
void begin_session() noexcept;

/// Collective over MPI_COMM_WORLD, right before MPI ends.
void end_session() noexcept;

bool session_has_begun() noexcept;

void warn(const std::string& message);

/// For collective steps, in which no exception may leave a rank behind the others.
void warn_in_parts(std::initializer_list<const char*> parts) noexcept;

/// Who warns in a job of several programs, whose ranks cannot agree on it.
bool is_first_of_its_program();

}  // namespace foamscope::preload
