#include "cli/doctor/launching.h"

#include <fmt/core.h>

#include "mapping/launchers/shell.h"
#include "tune/launcher.h"

namespace foamscope::doctor {
namespace {

Mend mend_for_launch(const Trials& trials, const Trial& trial, const std::string& check) {
    const auto& typed = trials.options().launcher;
    const auto again =
        fmt::format("foamscope doctor {}{}", check,
                    typed.empty() ? "" : " --launcher " + mapping::shell_word(typed));
    if (trial.ended.ending == tune::Ending::late) {
        return {
            "On a login node, run this inside a job, or with --no-launch. If the launcher is "
            "only slow, give it longer",
            {fmt::format("{} --timeout {:g}", again,
                         std::max(120.0, 4 * trials.options().timeout_s))}};
    }
    if (trial.says(folder_is_unseen)) {
        return {"Name a folder that all hosts see", {again + R"( --scratch "$HOME")"}};
    }
    if (trial.says("allow-run-as-root")) {
        return {"Work as an ordinary user or, in a container, let Open MPI run as root",
                {"export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"}};
    }
    if (trial.says("not enough slots")) {
        return {
            "Ask for two cores, or let ranks share one. The first name is Open MPI 4's, and "
            "the second 5's",
            {"export OMPI_MCA_rmaps_base_oversubscribe=1 "
             "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"}};
    }
    if (trial.says("parallel on 1 processor") || trial.says("started alone")) {
        return {
            "Each rank started alone, as under another MPI's launcher. Use this MPI's own; srun "
            "may need --mpi=pmix or --mpi=pmi2"};
    }
    return {
        "If this host forbids launching, run this inside a job, or with --no-launch. If your "
        "site starts ranks in another way, name it",
        {fmt::format("foamscope doctor {} --launcher 'srun -n 2'", check)}};
}

}  // namespace

Words launcher_for(const std::string& typed) {
    auto words = tune::split_command(typed);
    if (tune::ranks_in(words).value_or(2) != 2) {
        throw std::runtime_error("--launcher \"" + typed + "\": it must start 2 ranks");
    }
    if (!words.empty() && !program_named(words.front())) {
        throw std::runtime_error("--launcher: there is no program " + words.front());
    }
    // Outside a job, srun would queue one, at the user's cost.
    for (const std::string name : {"mpirun", "mpiexec", "srun"}) {
        if (words.empty() && program_named(name) &&
            (name != "srun" || !variable("SLURM_JOB_ID").empty())) {
            words = {name};
        }
    }
    return words.empty() ? words : tune::launch_of(words, {}, 2).launcher;
}

std::optional<Outcome> reason_not_to_launch(const Trials& trials) {
    if (!trials.options().launches) {
        return Outcome{Status::note, "Not tried, because of --no-launch."};
    }
    if (trials.has_hung()) {
        return Outcome{Status::note, "Not tried, because the launch above did not end."};
    }
    if (trials.launcher().empty()) {
        return Outcome{Status::note, "Not tried, because there is no launcher."};
    }
    return std::nullopt;
}

Outcome failed_launch(const Trials& trials, const Trial& trial, const std::string& check) {
    return {Status::problem,
            fmt::format("{} failed: {}.", tune::command_line(trials.launcher()),
                        trial.says(folder_is_unseen) ? "a rank's host does not have " +
                                                           trials.folder().parent_path().string()
                                                     : trial.failure()),
            mend_for_launch(trials, trial, check)};
}

}  // namespace foamscope::doctor
