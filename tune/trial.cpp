#include "tune/trial.h"

#include <fmt/core.h>

#include <fstream>

#include "analysis/load.h"
#include "format/location.h"

namespace foamscope::tune {
namespace {

using format::ScopeKind;

void write_window(const Subject& subject, const std::filesystem::path& folder, const Window& window,
                  bool may_be_killed) {
    std::ofstream control(folder / control_dict, std::ios::app);
    control << fmt::format(
        "\n#inputMode merge\nstartFrom startTime;\nstartTime {};\nstopAt endTime;\nendTime {};\n"
        "functions {{ foamScopeTrial {{ type foamScope; libs (foamScope); flushInterval {}; }} "
        "}}\n",
        subject.start.name, window.end_time, may_be_killed ? 0.1 : 5);
    if (window.writes_at_end) {
        control << fmt::format("writeControl {};\nwriteInterval {};\n",
                               subject.adjusts_time_step ? "adjustableRunTime" : "runTime",
                               window.end_time - subject.start.time);
    }
    control.close();
    if (!control) {
        throw Failure("cannot write in " + folder.string());
    }
}

// Under "foamscope run" there is a second capture, which has no steps.
std::optional<analysis::Profile> profile_in(const std::filesystem::path& folder) {
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder / format::captures_folder, ignored)) {
        try {
            auto profile = analysis::load_profile(entry.path(), {.steps = true});
            if (analysis::fact(profile.run, "monitor") != "preload") {
                // A kill leaves some ranks with more steps than others.
                while (!profile.series.empty() &&
                       profile.series.back().ranks < profile.rank_count) {
                    profile.series.pop_back();
                }
                return profile;
            }
        } catch (const format::CaptureError&) {
            // A run that was stopped early may have left an empty one.
        }
    }
    return std::nullopt;
}

// How often the user's case would write in these steps.
double writes_in(const Subject& subject, const Trial& trial) {
    const auto& control = subject.dictionaries.at(control_dict).values;
    const auto& series = trial.profile.series;
    const auto kind = value_at(control, {"writeControl"}, "timeStep");
    const double interval = number_at(control, {"writeInterval"}, 0);
    const double span = kind == "timeStep" ? static_cast<double>(series.size() - 1)
                        : kind == "clockTime" || kind == "cpuTime"
                            ? trial.time_s
                            : series.back().time - series.front().time;
    return kind == "none" || interval <= 0
               ? 0
               : std::min(span / interval, static_cast<double>(series.size() - 1));
}

void measure(const Subject& subject, const Window& window, Trial& trial) {
    const auto& series = trial.profile.series;
    const auto phase = [](const analysis::StepSums& step, ScopeKind kind) {
        return step.phase_s[static_cast<std::size_t>(kind)];
    };
    for (std::size_t index = window.writes_at_end ? 1 : 0; index < series.size(); ++index) {
        trial.time_s += series[index].wall_s;
        trial.solver_s += phase(series[index], ScopeKind::linear_solver);
    }
    if (window.writes_at_end && series.size() > 1) {
        const double once_s =
            phase(series.back(), ScopeKind::write) +
            std::max(phase(series.back(), ScopeKind::function_object) -
                         phase(series[series.size() - 2], ScopeKind::function_object),
                     0.0);
        trial.time_s -= once_s;
        trial.write_s = once_s * writes_in(subject, trial);
        trial.time_s += trial.write_s;
    }
    if (!trial.profile.ranks.empty()) {
        for (const auto& [equation, solves] : trial.profile.ranks.begin()->second.equations) {
            trial.solves += solves.solves;
        }
    }
}

bool has_fallen_behind(const std::vector<double>& rival, std::size_t steps, double stepping_s) {
    return steps > 0 && steps < rival.size() &&
           stepping_s > 1.3 * rival[steps] + 0.08 * rival.back() + 0.1;
}

}  // namespace

bool Trial::ended_before(double end_time) const {
    const auto& series = profile.series;
    return fate == Fate::finished && series.size() > 1 &&
           end_time - series.back().time > series.back().time - series[series.size() - 2].time;
}

Trial run_trial(const Subject& subject, const Setup& setup, const Window& window,
                const Limits& limits) {
    const auto& folder = setup.workspace->path();
    setup.workspace->prepare_run(subject.start.time);
    subject.write_dictionaries(folder, setup.settings(), limits.deadline_s);
    write_window(subject, folder, window, limits.enough_s.has_value());

    Trial trial;
    const double begin_s = now_s();
    double first_step_s = 0;
    const auto on_line = [&](std::string_view line) {
        trial.has_converged |= line.find(" solution converged in ") != std::string_view::npos;
        if (line.starts_with("ExecutionTime")) {
            first_step_s = trial.pace.empty() ? now_s() : first_step_s;
            trial.pace.push_back(now_s() - first_step_s);
        }
    };
    const auto should_stop = [&] {
        const double stepping_s = now_s() - first_step_s;
        return (limits.enough_s && trial.pace.size() > fewest_steps + 1 &&
                stepping_s > *limits.enough_s + 0.2) ||
               (limits.rival_pace != nullptr &&
                has_fallen_behind(*limits.rival_pace, trial.pace.size(), stepping_s));
    };
    const auto ended = run_job(
        {subject.launch.command(subject.launch.solver, setup.flags(), setup.wrapper()), folder,
         std::min(limits.deadline_s, begin_s + limits.longest_s), on_line, should_stop});
    trial.process_s = now_s() - begin_s;

    if (ended.ending == Ending::failed) {
        trial.fate = Fate::crashed;
        trial.cause = ended.cause();
    } else if (ended.ending != Ending::done && limits.enough_s) {
        trial.fate = Fate::cut_short;
    } else if (ended.ending == Ending::stopped) {
        trial.fate = Fate::dropped;
        trial.cause = fmt::format("it was far behind at step {} of {}", trial.pace.size() + 1,
                                  limits.rival_pace->size());
    } else if (ended.ending == Ending::late) {
        if (now_s() > limits.deadline_s) {
            throw OutOfTime();
        }
        trial.fate = Fate::hung;
        trial.cause = fmt::format("it had not ended after {:.0f} s", trial.process_s);
    }
    if (trial.fate == Fate::finished || trial.fate == Fate::cut_short) {
        if (auto profile = profile_in(folder)) {
            trial.profile = std::move(*profile);
            measure(subject, window, trial);
        } else if (trial.fate == Fate::finished) {
            trial.fate = Fate::crashed;
            trial.cause = "it left no capture; is libfoamScope.so built for this OpenFOAM?";
        }
    }
    return trial;
}

}  // namespace foamscope::tune
