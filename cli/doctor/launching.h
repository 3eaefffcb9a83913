// What starts two ranks, and why it may fail to.
#pragma once

#include "cli/doctor/check.h"
#include "cli/doctor/trials.h"

namespace foamscope::doctor {

/// The typed command or else mpirun, mpiexec or, inside a job, srun. Throws std::runtime_error.
Words launcher_for(const std::string& typed);

/// The note to give in place of launching, if there is one.
std::optional<Outcome> reason_not_to_launch(const Trials& trials);

/// The problem, for the check of this name.
Outcome failed_launch(const Trials& trials, const Trial& trial, const std::string& check);

}  // namespace foamscope::doctor
