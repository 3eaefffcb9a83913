#include <fmt/core.h>

#include "cli/doctor/check.h"
#include "cli/doctor/tiny_case.h"
#include "cli/doctor/trials.h"

namespace foamscope::doctor {

Outcome check_include_func(Trials& trials, Facts& facts) {
    const auto& trial = trials.solve("#includeFunc foamScope");
    facts["steps"] = trial.recorded_steps();
    if (trial.succeeded() && trial.recorded_steps() == tiny_steps) {
        return {Status::ok, "\"#includeFunc foamScope\" records too."};
    }
    // Every version looks below ~/.OpenFOAM, before any site's folder.
    const std::string folder = "~/.OpenFOAM/caseDicts/postProcessing";
    const auto found = fmt::format(
        "\"#includeFunc foamScope\" {}. The entry in full works: {}",
        trial.succeeded() ? "records nothing" : "fails: " + trial.failure(), monitor_entry);
    if (is_present(variable("HOME") + folder.substr(1) + "/foamScope")) {
        return {Status::note, found,
                Mend{"Mend or remove your own dictionary " + folder + "/foamScope"}};
    }
    return {
        Status::note, found,
        Mend{"Put its dictionary where OpenFOAM looks",
             {"mkdir -p " + folder,
              fmt::format("echo 'type foamScope; libs (foamScope); errors ignore;' >{}/foamScope",
                          folder)}}};
}

}  // namespace foamscope::doctor
