// Which node, link, binding or MPI setting is at fault?
#include <fmt/core.h>

#include <utility>

#include "analysis/render/roles.h"
#include "analysis/render/tables.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

document::Bar efficiency_bar(std::string label, std::optional<double> value) {
    if (!value) {
        return {std::move(label), "not available", 0, Tone::faint};
    }
    // POP's own threshold for a metric that deserves a look is 80%.
    const auto tone = *value >= 0.8 ? Tone::good : *value >= 0.6 ? Tone::warning : Tone::bad;
    return {std::move(label), percent(*value, 1), *value, tone};
}

void add_efficiency(Report& report) {
    const auto& overview = report.diagnosis.overview;
    const auto& waits = report.waits;
    if (const auto& efficiency = overview.efficiency; efficiency && report.is_parallel()) {
        report.heading(efficiency->estimated ? "Efficiency (estimated from part of the run)"
                                             : "Efficiency");
        const auto replayed = [&](const char* label, std::optional<double> Waits::*metric) {
            return efficiency_bar(report.traced(label), waits ? (*waits).*metric : std::nullopt);
        };
        report.document.parts.emplace_back(
            document::Bars{{efficiency_bar("Parallel efficiency", efficiency->parallel),
                            efficiency_bar("= Load balance", efficiency->load_balance),
                            efficiency_bar("x Communication", efficiency->communication),
                            replayed("  = Serialisation", &Waits::serialisation),
                            replayed("  x Transfer", &Waits::transfer)}});
    }
    const auto time = overview.time.value_or(Times());
    report.say(fmt::format(
        "{} took {}{}. {} spent {} computing, {} in MPI and {} in I/O.",
        report.is_parallel() ? "The longest rank" : "The run", duration(overview.wall_s),
        overview.startup_s ? ", after " + duration(overview.startup_s) + " of start-up" : "",
        report.is_parallel() ? "The mean rank" : "It", report.share(time.compute_s),
        report.share(time.mpi_s), report.share(time.io_s)));
    add_trace_note(report);
}

std::string clocks_of(const TraceCoverage& coverage) {
    if (!coverage.max_clock_offset_s) {
        return coverage.clocks > 1 ? count(coverage.clocks) + ", not aligned"
                                   : "one, shared by all ranks";
    }
    return fmt::format("{}, aligned: offsets up to {}{}", count(coverage.clocks),
                       duration(coverage.max_clock_offset_s),
                       coverage.max_clock_drift ? fmt::format(", drift up to {:.1f} ppm",
                                                              *coverage.max_clock_drift * 1e6)
                                                : "");
}

void add_launcher_flags(const Report& report, Table& table) {
    std::string label = "Launcher flags";
    for (const auto& finding : report.diagnosis.findings.found) {
        if (finding.change.where == "launcher") {
            const auto& text = finding.change.text;
            table.rows.push_back({std::exchange(label, {}), text.substr(0, text.find('\n'))});
        }
    }
    if (!label.empty() && report.is_parallel()) {
        table.rows.push_back({label, "no finding calls for a change"});
    }
}

void add_setup(Report& report) {
    Table table{"ll", {}};
    const auto add = [&](const char* title, const format::Entries& facts, const char* key) {
        if (const auto value = fact(facts, key)) {
            table.rows.push_back({title, *value});
        }
    };
    const auto& run = report.profile.run;
    add("MPI", run, "mpi");
    add("OpenFOAM", run, "openfoam");
    add("Decomposition", run, "decomposition");
    const auto control = report.profile.sections.find("control");
    if (control != report.profile.sections.end()) {
        std::vector<std::string> switches;
        for (const std::string key : {"commsType", "nPollProcInterfaces", "fileHandler"}) {
            if (const auto value = fact(control->second, key)) {
                switches.push_back(key + " " + *value);
            }
        }
        table.rows.push_back({"Switches", listed(switches, ", ")});
    }
    if (report.full) {
        add("processorWeights", run, "processor_weights");
        add("Start time", run, "start_time");
        add("foamscope", run, "foamscope");
    }
    if (report.waits && report.is_parallel()) {
        table.rows.push_back({"Clocks", clocks_of(report.waits->coverage)});
    }
    add_launcher_flags(report, table);
    report.table("Set-up", std::move(table));
}

}  // namespace

void write_for_hpc(Report& report) {
    if (!add_opening(report)) {
        return;
    }
    add_efficiency(report);
    add_findings(report, Role::hpc);
    add_hosts(report);
    add_ranks(report);
    add_wait_states(report);
    add_calls(report);
    add_collectives(report);
    add_clouds(report);
    add_packing(report);
    add_traffic(report);
    add_transport(report);
    add_reorderings(report);
    add_setup(report);
    add_ruled_out(report, Role::hpc);
}

}  // namespace foamscope::analysis::render
