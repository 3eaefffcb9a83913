#include <fmt/core.h>

#include "cli/doctor/build.h"
#include "cli/doctor/launching.h"

namespace foamscope::doctor {

Outcome check_run(Trials& trials, Facts& facts) {
    if (!was_built(probe_file)) {
        return left_out_for_want_of_mpi();
    }
    if (auto reason = reason_not_to_launch(trials)) {
        return *reason;
    }
    const auto& trial = trials.record_ranks({});
    if (!trial.succeeded()) {
        return failed_launch(trials, trial, "run");
    }
    const auto ranks = trial.capture ? trial.capture->ranks.size() : 0;
    facts["ranks"] = ranks;
    if (ranks == 2 && trial.capture->complete) {
        return {Status::ok, "\"foamscope run\" recorded an MPI program on 2 ranks."};
    }
    return {Status::problem,
            fmt::format("\"foamscope run\" recorded {} of 2 ranks{}", ranks,
                        trial.warning() ? ": " + *trial.warning() : "."),
            rebuild("Load the MPI that you run with")};
}

}  // namespace foamscope::doctor
