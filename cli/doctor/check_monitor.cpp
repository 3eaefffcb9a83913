#include <fmt/core.h>

#include "cli/doctor/build.h"
#include "cli/doctor/check.h"
#include "cli/doctor/tiny_case.h"
#include "cli/doctor/trials.h"

namespace foamscope::doctor {
namespace {

Outcome without_function_object(Trials& trials, Facts& facts) {
    const std::string found =
        "There is no function object for this OpenFOAM: that needs openfoam.com's, with its "
        "headers. ";
    const auto& trial = trials.solve_under_run();
    facts["steps"] = trial.recorded_steps();
    if (trial.succeeded() && trial.recorded_steps() == tiny_steps) {
        return {Status::note, found + "\"foamscope run\" recorded its steps.",
                Mend{"Leave the case as it is, and start your solver like this",
                     {"mpirun -n 4 foamscope run -- simpleFoam -parallel"}}};
    }
    return {Status::problem,
            fmt::format("{}Nor does \"foamscope run\" record its steps: {}", found,
                        trial.succeeded() ? trial.warning().value_or("it found none.")
                                          : trial.failure() + "."),
            rebuild("If \"mpi\" has a problem too, keep this OpenFOAM sourced")};
}

}  // namespace

Outcome check_monitor(Trials& trials, Facts& facts) {
    const auto ours = installation_folder() / function_object_file;
    const auto name = ours.filename().string();
    if (!was_built(function_object_file) && !was_built(probe_file)) {
        return left_out_for_want_of_mpi();
    }
    if (!was_built(function_object_file) || trials.solve("").says("openfoam.org")) {
        return without_function_object(trials, facts);
    }
    const auto& trial = trials.solve(monitor_entry);
    const auto loaded = trial.library(name);
    const Mend find_ours{"Let OpenFOAM find this installation's",
                         {put_first("LD_LIBRARY_PATH", ours.parent_path())}};
    const auto rebuilt = rebuild("Keep this OpenFOAM sourced");
    facts["steps"] = trial.recorded_steps();
    if (!loaded && trial.says(name + ": cannot open shared object file")) {
        return {Status::problem, fmt::format("{} does not find {}.", tiny_solver, name),
                is_present(ours) ? find_ours : rebuilt};
    }
    if (!loaded) {
        return {Status::problem,
                fmt::format("{} cannot load {}: {}.", tiny_solver, name,
                            trial.line_below("Could not load").value_or(trial.failure())),
                rebuilt};
    }
    facts["library"] = loaded->string();
    if (!is_same_file(*loaded, ours)) {
        return {Status::problem,
                fmt::format("{} loads another installation's library, {}.", tiny_solver,
                            loaded->string()),
                Mend{"Remove that one, or put this one before it", find_ours.commands}};
    }
    if (trial.succeeded() && trial.recorded_steps() == tiny_steps) {
        return {Status::ok, fmt::format("{} loads {}, which recorded its {} steps.", tiny_solver,
                                        name, tiny_steps)};
    }
    if (const auto warning = trial.warning()) {
        facts["warning"] = *warning;
        return {Status::problem, "The function object warns: " + *warning, rebuilt};
    }
    return {
        Status::problem,
        trial.succeeded()
            ? fmt::format("{} recorded {} of {} steps.", name, trial.recorded_steps(), tiny_steps)
            : fmt::format("{} fails with {}: {}.", tiny_solver, name, trial.failure()),
        rebuilt};
}

}  // namespace foamscope::doctor
