// foamscope-calibrate OUTPUT TOPOLOGY text|json: what `foamscope calibrate` turns into.
#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/calibrate/links.h"
#include "cli/calibrate/memory.h"
#include "cli/calibrate/rest.h"
#include "cli/output_file.h"
#include "comm/topology/team.h"
#include "comm/topology/topology.h"
#include "mapping/read/read.h"

namespace foamscope::calibrate {
namespace {

using analysis::Calibration;
using analysis::counted;
using topology::Team;

// Fills in the processor, and returns one of `allowed` for each core that has any.
std::vector<std::uint32_t> describe_host(Calibration& machine, const std::set<int>& allowed) {
    machine.host = topology::host_name();
    const auto hardware = topology::load_hardware();
    if (!hardware) {
        throw std::runtime_error("hwloc cannot read the processors of " + machine.host);
    }
    const auto xml = topology::xml_of(hardware);
    machine.cache_bytes = analysis::cache_bytes_in(xml);
    auto* package = hwloc_get_obj_by_type(hardware.get(), HWLOC_OBJ_PACKAGE, 0);
    if (const char* model =
            package == nullptr ? nullptr : hwloc_obj_get_info_by_name(package, "CPUModel")) {
        machine.cpu_model = model;
    }
    const auto cores = mapping::parse_hwloc_xml(xml, machine.host, mapping::Disallowed::keep);
    machine.cores = static_cast<std::uint32_t>(cores.size());
    std::vector<std::uint32_t> cpus;
    for (const auto& core : cores) {
        const auto cpu = std::ranges::find_if(core.cpus, [&](std::uint32_t each) {
            return allowed.contains(static_cast<int>(each));
        });
        if (cpu != core.cpus.end()) {
            cpus.push_back(*cpu);
        }
    }
    if (cpus.empty()) {
        throw std::runtime_error("cannot tell which cores of " + machine.host + " may be used");
    }
    return cpus;
}

void note_limits(Calibration& machine, std::size_t usable_cores, std::uint64_t bytes) {
    if (machine.is_oversubscribed) {
        machine.notes.push_back(
            fmt::format("Oversubscribed: {} shared {}, so the links may seem slower than they are.",
                        counted(machine.ranks_per_host, "rank"), counted(usable_cores, "core")));
    }
    if (machine.memory.back().ranks < machine.cores) {
        machine.notes.push_back(fmt::format(
            "Memory was measured on {} of the host's {}. Start a rank on each to find its limit.",
            machine.memory.back().ranks, counted(machine.cores, "core")));
    }
    if (bytes < 4 * machine.cache_bytes.value_or(0)) {
        machine.notes.push_back(
            fmt::format("Only {} of memory could be used, so caches may have raised its bandwidth.",
                        analysis::byte_size(bytes)));
    }
}

// The result is on the host's first rank. An error ends the job, since other hosts are asleep.
Calibration measure_host(MPI_Comm host, bool is_alone) {
    const Team team(host);
    const auto own = topology::allowed_cpus();
    topology::Lists all;
    team.gather(std::vector<int>(own.begin(), own.end()), all);
    Calibration machine;
    std::vector<std::uint32_t> cpus;
    std::array<std::uint64_t, 2> plan{};
    auto& [usable, bytes] = plan;
    if (team.leads()) {
        cpus = describe_host(machine, {all.items.begin(), all.items.end()});
        plan = {cpus.size(), stream_bytes(machine.cache_bytes.value_or(0), machine.cores)};
    }
    MPI_Bcast(plan.data(), 2, MPI_UINT64_T, 0, host);
    machine.ranks_per_host =
        is_alone ? static_cast<std::uint32_t>(usable) : static_cast<std::uint32_t>(team.size());
    machine.is_oversubscribed = machine.ranks_per_host > usable;
    const auto memory =
        is_alone ? measure_with_threads(cpus, bytes)
                 : measure_with_ranks(
                       host, std::min(machine.ranks_per_host, static_cast<std::uint32_t>(usable)),
                       bytes);
    machine.memory = memory.rates;
    if (memory.was_disturbed) {
        machine.notes.emplace_back(
            "Other programs took the cores during the measurement, so the rates are too low. "
            "Repeat it on an idle machine.");
    }
    note_limits(machine, usable, bytes);
    return machine;
}

// Of the first host that has the most ranks; the result is on rank 0.
Calibration measure_memory(const Team& world, const topology::Layout& layout) {
    std::vector<int> ranks_of_host(layout.machine.hosts.size());
    for (const auto& slot : layout.machine.slots) {
        ++ranks_of_host[slot.host];
    }
    const auto fullest = std::ranges::max_element(ranks_of_host) - ranks_of_host.begin();
    const auto slot = layout.placement[static_cast<std::size_t>(world.rank())];
    const bool is_there = layout.machine.slots[slot].host == fullest;
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, is_there ? 0 : MPI_UNDEFINED, static_cast<int>(slot), &host);
    std::vector<int> text;
    if (is_there) {
        const auto machine = measure_host(host, world.size() == 1);
        if (Team(host).leads()) {
            const auto json = analysis::render_calibration(machine);
            text.assign(json.begin(), json.end());
        }
        MPI_Comm_free(&host);
    }
    rest_until_all(MPI_COMM_WORLD);
    topology::Lists all;
    world.gather(text, all);
    return world.leads() ? analysis::parse_calibration({all.items.begin(), all.items.end()},
                                                       "the measurement")
                         : Calibration{};
}

void publish(Calibration& machine, const std::string& output, bool as_json) {
    if (machine.links.empty()) {
        machine.notes.emplace_back(
            "With one rank, threads measured the memory, and no link was measured. For links, "
            "start it as a solver: mpirun -n RANKS foamscope calibrate");
    }
    const auto json = analysis::render_calibration(machine);
    cli::write_output(output, [&](std::ostream& out) { out << json; });
    if (output != "-") {
        // A launcher gives each rank a terminal, wherever its own output goes.
        auto style = analysis::style_of_standard_output();
        style.colour = false;
        cli::write_output("-", [&](std::ostream& out) {
            out << (as_json ? json
                            : analysis::render_terminal(analysis::describe_calibration(machine),
                                                        style));
        });
        std::cerr << "foamscope: wrote " << analysis::printable(output) << '\n';
    }
}

void calibrate(const Team& world, const std::string& output, const std::string& switches,
               bool as_json) {
    world.on_leader([&] { cli::check_output(output); });
    const auto survey = topology::locate(MPI_COMM_WORLD, switches);
    world.on_leader([&] {
        if (!survey.warning.empty()) {
            throw std::runtime_error(survey.warning.substr(0, survey.warning.find(". Going on")));
        }
    });
    const auto& layout = survey.layout.value();
    auto machine = measure_memory(world, layout);
    machine.links = measure_links(layout, world.rank());
    world.on_leader([&] { publish(machine, output, as_json); });
}

}  // namespace
}  // namespace foamscope::calibrate

int main(int argc, char** argv) {
    constexpr int bad_usage_or_input = 2;
    if (argc != 4) {
        std::cerr << "This is a part of \"foamscope calibrate\"; run that.\n";
        return bad_usage_or_input;
    }
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    const foamscope::topology::Team world(MPI_COMM_WORLD);
    const auto tell = [](const std::exception& error) {
        std::cerr << "foamscope: " << foamscope::analysis::printable(error.what()) << '\n';
    };
    int status = 0;
    try {
        foamscope::calibrate::calibrate(world, argv[1], argv[2],
                                        std::string_view(argv[3]) == "json");
    } catch (const foamscope::topology::SharedFailure& failure) {
        if (world.leads()) {
            tell(failure);
        }
        status = bad_usage_or_input;
    } catch (const std::exception& error) {
        tell(error);
        MPI_Abort(MPI_COMM_WORLD, bad_usage_or_input);
    }
    MPI_Finalize();
    return status;
}
