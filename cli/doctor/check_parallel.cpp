#include <fmt/core.h>

#include "cli/doctor/build.h"
#include "cli/doctor/launching.h"
#include "cli/doctor/tiny_case.h"

namespace foamscope::doctor {

Outcome check_parallel(Trials& trials, Facts& facts) {
    if (auto reason = reason_not_to_launch(trials)) {
        return *reason;
    }
    const auto& trial = trials.solve_in_parallel();
    if (!trial.succeeded() || !trial.says("Solving for T")) {
        return failed_launch(trials, trial, "parallel");
    }
    facts["ranks"] = trial.number_after("nProcs :");
    const auto ran = fmt::format("{} runs {}", tune::command_line(trials.launcher()), tiny_solver);
    if (!was_built(function_object_file) || !trials.solve(monitor_entry).capture) {
        return {Status::ok, ran + ", without the function object."};
    }
    facts["steps"] = trial.recorded_steps();
    if (trial.recorded_steps() == tiny_steps && trial.capture->complete) {
        return {Status::ok, ran + ", and both ranks were recorded."};
    }
    const auto found = ran + ", but not both ranks were recorded.";
    if (const auto warning = trial.warning()) {
        return {Status::problem, found + " The function object warns: " + *warning,
                rebuild("Keep this OpenFOAM sourced")};
    }
    return {Status::problem, found,
            Mend{"Have the launcher pass LD_LIBRARY_PATH on to the ranks: -x LD_LIBRARY_PATH for "
                 "Open MPI, -genvall for MPICH, --export=ALL for srun"}};
}

}  // namespace foamscope::doctor
