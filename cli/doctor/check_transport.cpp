#include <fmt/core.h>

#include <set>

#include "analysis/render/words.h"
#include "cli/doctor/build.h"
#include "cli/doctor/launching.h"
#include "cli/doctor/mpi_name.h"
#include "comm/transport/status.h"
#include "kmod/foamscope.h"
#include "monitor/preload/environment.h"

namespace foamscope::doctor {
namespace {

Outcome transport_left_out(Trials& trials) {
    const auto mpi = mpi_named_in(trials.probe({"name"}).ended.output);
    if (mpi && mpi->text().starts_with("Open MPI 4.1")) {
        return {Status::note, "Left out: the build did not find Open MPI's internal headers.",
                rebuild("Install libopenmpi-dev, or an Open MPI that was configured "
                        "--with-devel-headers")};
    }
    return {Status::note, "Left out: it is a component for Open MPI 4.1. Nothing else needs it."};
}

// The component has tried each engine, and says in a sentence what stood in the way.
Mend mend_for_shortfall(const std::string& shortfall) {
    const auto says = [&](const char* text) { return shortfall.find(text) != std::string::npos; };
    if (says(FOAMSCOPE_DEVICE ": Permission denied")) {
        return {"Have the device opened to all; kmod/60-foamscope.rules makes that last",
                {"sudo chmod 666 " FOAMSCOPE_DEVICE}};
    }
    if (says("ptrace_scope")) {
        return {
            "Load the kernel module (docs/kernel-module.md). Or let each user's processes read "
            "one another, which weakens Yama's protection; from 3, that takes a reboot",
            {"sudo sysctl kernel.yama.ptrace_scope=0"}};
    }
    if (says("attach is forbidden")) {
        return {
            "A seccomp profile does this. Have it allow process_vm_readv and process_vm_writev, "
            "as Docker's does with --cap-add SYS_PTRACE, or load the kernel module "
            "(docs/kernel-module.md)"};
    }
    if (says("PID namespace")) {
        return {
            "Start a host's ranks in one container, or load the kernel module "
            "(docs/kernel-module.md)"};
    }
    if (says(FOAMSCOPE_DEVICE ":")) {
        return {"Build and load this version's kernel module (docs/kernel-module.md)"};
    }
    return {
        "It serves only Open MPI's ob1 and vader. On one host, choose those; on several, they "
        "may be slower than your site's choice",
        {"export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp"}};
}

}  // namespace

Outcome check_transport(Trials& trials, Facts& facts) {
    const auto file = fs::path(preload::components_folder) / transport::component_file;
    if (!was_built(file)) {
        return transport_left_out(trials);
    }
    if (!is_present(installation_folder() / file)) {
        return {Status::problem, (installation_folder() / file).string() + " is missing.",
                rebuild("Load Open MPI")};
    }
    // Only this mode says why the module is not used.
    const auto& trial = trials.record_ranks({preload::transport_flag, "kmod"});
    if (!trial.succeeded() || !trial.capture) {
        return {Status::problem, "A run with the transport fails: " + trial.failure() + ".",
                rebuild("Leave --transport out. Or keep this Open MPI loaded")};
    }
    if (trial.capture->hosts.size() > 1) {
        return {Status::note, "Not tried, because the two ranks started on different hosts.",
                Mend{"Name a launcher that keeps them together",
                     {"foamscope doctor transport --launcher 'srun -N 1'"}}};
    }
    std::set<std::string> engines;
    std::uint64_t bytes = 0;
    std::string shortfall;
    for (const auto& [number, rank] : trial.capture->ranks) {
        const auto state = rank.transport.value_or(analysis::RankTransport{});
        shortfall = analysis::fact(state.facts, "shortfall").value_or(shortfall);
        for (std::size_t engine = 0; engine < state.moved.size(); ++engine) {
            if (state.moved[engine].bytes > 0) {
                engines.emplace(format::engine_names[engine]);
                bytes += state.moved[engine].bytes;
            }
        }
    }
    facts["engines"] = engines;
    facts["moved_bytes"] = bytes;
    if (engines.empty()) {
        return {Status::note, "It moved nothing: " + shortfall, mend_for_shortfall(shortfall)};
    }
    const auto moved = fmt::format("It moved {} by {}", analysis::byte_size(bytes),
                                   analysis::listed({engines.begin(), engines.end()}));
    if (shortfall.empty()) {
        return {Status::ok, moved + "."};
    }
    if (!is_present(FOAMSCOPE_DEVICE)) {
        return {Status::ok, moved + ". The kernel module, which is optional, is not loaded."};
    }
    return {Status::note, moved + ", but " + shortfall, mend_for_shortfall(shortfall)};
}

}  // namespace foamscope::doctor
