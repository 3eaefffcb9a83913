#include "cli/doctor/build.h"
#include "cli/doctor/check.h"
#include "cli/doctor/trials.h"

namespace foamscope::doctor {

Outcome check_samples(Trials& trials, Facts& facts) {
    if (!was_built(probe_file)) {
        return left_out_for_want_of_mpi();
    }
    const auto& trial = trials.probe({"samples"});
    if (!trial.succeeded()) {
        return {
            Status::problem, "Sampling fails: " + trial.failure() + ".",
            Mend{"If \"installation\" is ok, record with \"sampleRate 0;\" or --sample-rate 0"}};
    }
    if (const auto cause = trial.after("samples_cause=")) {
        const auto found = "No samples, so no time by function: " + *cause + ".";
        if (trial.says("libdw")) {
            return {Status::note, found, rebuild("Install elfutils (Debian's libdw-dev)")};
        }
        return {Status::note, found,
                trial.says("SIGURG")
                    ? Mend{"Whatever started this shell has blocked the signal; log in anew"}
                    : Mend{"A timer counts against the limit on pending signals; raise it",
                           {"ulimit -S -i \"$(ulimit -H -i)\""}}};
    }
    const auto clock = trial.after("sample_clock=").value_or("");
    facts["clock"] = clock;
    return {Status::ok, std::string("The program counter was sampled") +
                            (clock == "user" ? ", but this kernel's own time cannot be." : ".")};
}

}  // namespace foamscope::doctor
