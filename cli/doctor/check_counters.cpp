#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "analysis/render/words.h"
#include "cli/doctor/build.h"
#include "cli/doctor/check.h"
#include "cli/doctor/trials.h"
#include "monitor/probes/event_set.h"

namespace foamscope::doctor {
namespace {

// Only x86 says so.
std::optional<bool> is_virtual_machine() {
    std::ifstream processors("/proc/cpuinfo");
    for (std::string line; std::getline(processors, line);) {
        if (line.starts_with("flags")) {
            return line.find(" hypervisor") != std::string::npos;
        }
    }
    return std::nullopt;
}

Mend mend_for_counters(const std::string& cause, int paranoia, bool is_virtual) {
    if (cause.find("built without PAPI") != std::string::npos) {
        return rebuild("Install PAPI (Debian's libpapi-dev), or set PAPI_DIR");
    }
    if (cause.starts_with("PAPI's library")) {
        return {
            "Load the PAPI that foamscope was built with, or put its folder on LD_LIBRARY_PATH"};
    }
    if (paranoia > 2) {
        return {"Have users allowed to count their own processes",
                {"sudo sysctl kernel.perf_event_paranoid=2"}};
    }
    if (cause.find(monitor::cause::forbidden) != std::string::npos) {
        return {
            fmt::format("At {}, that setting allows it, so a container's profile forbids "
                        "perf_event_open. Docker's allows it with --cap-add PERFMON",
                        paranoia)};
    }
    if (is_virtual) {
        return {
            "This is a virtual machine. Have its host pass the counters (the PMU) through, or "
            "run on bare metal"};
    }
    return {"Run papi_avail, to see which events this processor has. It may need a newer PAPI"};
}

}  // namespace

Outcome check_counters(Trials& trials, Facts& facts) {
    if (!was_built(probe_file)) {
        return left_out_for_want_of_mpi();
    }
    int paranoia = 0;
    if (std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> paranoia) {
        facts["perf_event_paranoid"] = paranoia;
    }
    const auto is_virtual = is_virtual_machine();
    if (is_virtual) {
        facts["virtual_machine"] = *is_virtual;
    }
    const auto& trial = trials.probe({"counters"});
    if (!trial.succeeded()) {
        return {Status::problem, "Starting the counters fails: " + trial.failure() + ".",
                Mend{"If \"installation\" is ok, record with \"counters off;\" or --counters off"}};
    }
    std::vector<std::string> events;
    std::istringstream list(trial.after("counters=").value_or(""));
    for (std::string event; std::getline(list, event, ',');) {
        events.push_back(event);
    }
    facts["events"] = events;
    auto found =
        events.empty() ? "Nothing is counted." : "Counted: " + analysis::listed(events) + ".";
    const auto missing = trial.after("counters_missing=");
    const auto cause = trial.after("counters_cause=").value_or("");
    if (missing) {
        found += fmt::format(" Not counted: {} ({}).", *missing, cause);
    }
    // Few processors count all four.
    if (!missing || !missing->starts_with("cycles")) {
        return {Status::ok, found};
    }
    return {Status::note, found, mend_for_counters(cause, paranoia, is_virtual.value_or(false))};
}

}  // namespace foamscope::doctor
