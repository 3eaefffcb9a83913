// Changes to how a case is run: its writing, its messages, its memory and its cores.
#include <algorithm>

#include "analysis/backends.h"
#include "analysis/transport.h"
#include "tune/candidates.h"

namespace foamscope::tune {
namespace {

void add_writing(const Situation& now, const Values& control, Candidates& candidates) {
    Change change{Kind::write, "write", "write in binary"};
    if (value_at(control, {"writeFormat"}) != "binary") {
        change.settings.push_back({control_dict, {"writeFormat"}, "binary"});
    }
    if (value_at(control, {"writeCompression"}) == "compressed" ||
        switch_at(control, {"writeCompression"}, false)) {
        change.settings.push_back({control_dict, {"writeCompression"}, "off"});
        change.title += ", uncompressed";
    }
    if (change.settings.empty()) {
        candidates.closed[Kind::write] = "the case writes in binary already";
    } else {
        candidates.open.push_back({std::move(change), 0.7 * now.trial.write_s / now.trial.time_s});
    }
}

// By default the C library gives large freed blocks back, and the kernel clears their pages anew
// for each temporary field.
void add_memory(Candidates& candidates) {
    const char* own = std::getenv("GLIBC_TUNABLES");
    const std::string keep = (own == nullptr || *own == '\0' ? "" : own + std::string(":")) +
                             "glibc.malloc.trim_threshold=4294967296:glibc.malloc.mmap_max=0";
    Change change{Kind::memory, "memory", "keep freed memory for reuse"};
    change.wrapper = {"env", "GLIBC_TUNABLES=" + keep};
    candidates.open.push_back({change, 0.1});
    change.title += ", in huge pages";
    change.wrapper.back() += ":glibc.malloc.hugetlb=1";
    candidates.open.push_back({change, 0.02});
}

void add_switches(const Situation& now, double mpi_share, Candidates& candidates) {
    const auto& sections = now.diagnosis.profile.sections;
    const auto control = sections.find("control");
    const auto offer = [&](const std::string& name, const std::string& value, double gain) {
        if (control == sections.end() || analysis::fact(control->second, name) != value) {
            candidates.open.push_back({{Kind::communication,
                                        name,
                                        name + " " + value,
                                        {{control_dict, {"OptimisationSwitches", name}, value}}},
                                       gain * mpi_share});
        }
    };
    offer("commsType", "nonBlocking", 0.3);
    offer("nPollProcInterfaces", "-1", 0.04);
    offer("nProcsSimpleSum", std::to_string(now.subject.launch.ranks + 1),
          now.subject.launch.ranks > 2 ? 0.02 : 0);
    offer("commsType", "scheduled", 0.015);
}

// A capture has the options of the case's first foamScope object.
void add_collectives(const Situation& now, const Values& control, Candidates& candidates) {
    Change change{Kind::collectives, "collectives", "collectives along the machine's tree"};
    for (const auto& [path, value] : control) {
        if (path.size() == 3 && path[0] == "functions" && path[2] == "type" &&
            value == "foamScope") {
            change.settings.push_back(
                {control_dict, {"functions", path[1], "collectives"}, "tree"});
        }
    }
    if (change.settings.empty()) {
        change.settings = {{control_dict, {"functions", "foamScope", "type"}, "foamScope"},
                           {control_dict, {"functions", "foamScope", "libs"}, "(foamScope)"},
                           {control_dict, {"functions", "foamScope", "collectives"}, "tree"}};
    }
    const auto& whole = now.diagnosis;
    const auto backends = analysis::backends_of(whole.profile, whole.overview, whole.waits);
    if (!backends || backends->mode != "off") {
        candidates.closed[Kind::collectives] = "they are on already, or the run makes none";
        return;
    }
    const bool may_help = backends->verdict != analysis::TreeVerdict::would_not_help;
    candidates.open.push_back(
        {std::move(change),
         may_help ? 0.01 + 0.3 * backends->transfer_s.value_or(0) / *whole.overview.wall_s : 0});
}

void add_transport(const Situation& now, Candidates& candidates) {
    const auto& whole = now.diagnosis;
    const auto transport = analysis::transport_of(whole.profile, whole.overview, whole.waits);
    if (!transport || transport->use ||
        transport->obstacle == analysis::Obstacle::unsupported_mpi) {
        candidates.closed[Kind::transport] = "it is on already, or the MPI is not Open MPI 4.1";
        return;
    }
    Change change{Kind::transport, "transport", "the single-copy transport"};
    change.wrapper = {now.subject.foamscope, "run", "--transport", "auto", "--"};
    candidates.open.push_back(
        {std::move(change), transport->gain_s.value_or(0) / *whole.overview.wall_s});
}

void add_bindings(const Situation& now, Candidates& candidates) {
    const auto& profile = now.diagnosis.profile;
    const auto bindings =
        bindings_of(now.subject.launch, analysis::fact(profile.run, "mpi").value_or(""));
    if (bindings.empty()) {
        candidates.closed[Kind::binding] =
            "the launcher places the ranks as it was told, or is of an unknown kind";
    }
    // With few ranks on a host, there is little to choose.
    const double choice = profile.rank_count > 2 * profile.hosts.size() ? 0.02 : 0;
    for (const auto& flags : bindings) {
        Change change{Kind::binding, "binding", "launch with " + command_line(flags)};
        change.flags = flags;
        candidates.open.push_back({std::move(change), choice + now.found("unbound-ranks") +
                                                          now.found("oversubscribed") / 2});
    }
}

}  // namespace

void add_run_candidates(const Situation& now, Candidates& candidates) {
    const auto control = now.subject.values_with(control_dict, {});
    add_writing(now, control, candidates);
    add_memory(candidates);
    if (now.subject.launch.ranks == 1) {
        for (const auto kind : {Kind::decomposition, Kind::communication, Kind::binding,
                                Kind::collectives, Kind::transport, Kind::placement}) {
            candidates.closed[kind] = "the run is serial";
        }
        return;
    }
    const auto time = now.diagnosis.overview.time.value();
    add_switches(now, time.mpi_s / time.total_s(), candidates);
    add_collectives(now, control, candidates);
    add_transport(now, candidates);
    add_bindings(now, candidates);
}

}  // namespace foamscope::tune
