// Makes the tuner's changes whose titles hold the given words, one on top of the other and however
// fast they are, and applies them. It prints each one's ruling, and then the command.
//   force_changes FOAMSCOPE CASE END_TIME WORDS...
#include <algorithm>
#include <iostream>

#include "tune/apply.h"
#include "tune/candidates.h"
#include "tune/meshes.h"

namespace {

using namespace foamscope;
using namespace foamscope::tune;

void force(const Words& arguments) {
    Options options;
    options.foamscope = arguments.at(0);
    options.case_path = arguments.at(1);
    const Window window{std::stod(arguments.at(2)), true};
    const double deadline_s = now_s() + 100;
    const auto subject = prepare_subject(options, deadline_s);
    Setup setup{{}, subject.workspace};
    auto trial = run_trial(subject, setup, window, {deadline_s});
    Judge judge(subject, window, trial, options.agreement);
    for (const auto& wanted : std::span(arguments).subspan(3)) {
        const auto diagnosis = analysis::diagnose(trial.profile);
        const std::set<std::string> misjudged;
        const auto open =
            candidates_for({subject, setup, trial, diagnosis, {{2, 1, 0}}, false, misjudged}).open;
        const auto found = std::ranges::find_if(open, [&](const Candidate& each) {
            return each.change.title.find(wanted) != std::string::npos;
        });
        if (found == open.end()) {
            throw std::runtime_error("no change is called " + wanted);
        }
        setup = with_change(subject, setup, found->change, trial.profile, deadline_s);
        trial = run_trial(subject, setup, window, {deadline_s});
        const auto ruling = judge.rule_on(trial, setup.workspace, deadline_s);
        std::cout << ruling.fault.value_or("counts") << '\n';
    }
    apply_patch(subject, patch_of(subject, setup), setup.workspace->path());
    std::cout << command_line(
                     subject.launch.command(subject.launch.solver, setup.flags(), setup.wrapper()))
              << '\n';
}

}  // namespace

int main(int argc, char** argv) {
    try {
        force({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 2;
    } catch (...) {
        return 3;
    }
    return 0;
}
