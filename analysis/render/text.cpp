#include "analysis/render/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/metrics.h"
#include "analysis/render/table.h"
#include "analysis/render/text_details.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis {
namespace {

constexpr std::size_t ranks_at_each_end = 8;

std::string heading(const Profile& profile, const Overview& overview) {
    std::set<std::string> hosts;
    for (const auto& [number, rank] : profile.ranks) {
        if (const auto host = fact(rank.facts, "host")) {
            hosts.insert(*host);
        }
    }
    auto line = fact(profile.run, "program").value_or("Unknown program");
    if (const auto name = fact(profile.run, "case")) {
        line += " on " + *name;
    }
    line += ": " + counted(profile.rank_count, "rank");
    line += hosts.empty() ? "" : " on " + counted(hosts.size(), "host");
    line += overview.steps ? ", " + counted(*overview.steps, "step") : "";
    line += overview.cells ? ", " + counted(*overview.cells, "cell") : "";
    line += overview.parcels ? ", " + counted(*overview.parcels, "parcel") : "";
    auto text = fmt::format("{}\nCapture {}, started {}\n", printable(line),
                            printable(profile.path), utc_time(profile.run_id));
    if (!profile.problems.empty()) {
        text += profile.complete
                    ? "\nNotes on the capture\n"
                    : "\nThe capture is incomplete; the figures cover what is intact\n";
    }
    for (const auto& problem : profile.problems) {
        text += "  " + printable(problem) + "\n";
    }
    return text;
}

std::string bar(double part, double whole) {
    constexpr double width = 40;
    const double share = whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
    std::string marks(static_cast<std::size_t>(std::lround(share * width)), '#');
    return marks;
}

std::string time_table(const Overview& overview, const Times& time, bool complete) {
    auto title =
        "Where the time went: " +
        (complete ? duration(overview.wall_s) : duration(time.total_s()) + " recorded per rank");
    title += overview.startup_s ? ", after " + duration(overview.startup_s) + " of start-up" : "";
    Table table(title, "lrrl", {});
    for (const auto& [name, part] : {std::pair("Compute", time.compute_s),
                                     std::pair("Communication (MPI, with waiting)", time.mpi_s),
                                     std::pair("I/O", time.io_s)}) {
        table.add({name, duration(part), percent(part, time.total_s()), bar(part, time.total_s())});
    }
    return table.render();
}

std::string efficiency_table(const Efficiency& efficiency) {
    Table table(efficiency.estimated ? "Efficiency (estimated, as the capture is incomplete)"
                                     : "Efficiency",
                "lrl", {});
    table.add({"Parallel efficiency", percent(efficiency.parallel, 1),
               "the share of all time spent outside MPI"});
    table.add({"= Load balance", percent(efficiency.load_balance, 1),
               "the average rank's work against the busiest's"});
    table.add({"x Communication efficiency", percent(efficiency.communication, 1),
               "the busiest rank's work against the run time"});
    return table.render();
}

std::string phase_table(const Profile& profile, double whole_s) {
    const auto phases = phases_of(profile);
    Table table("By phase (mean over ranks)", "lrrrrr",
                {"Phase", "Time", "Share", "Compute", "MPI", "I/O"});
    for (const auto& [id, title, time] : phases) {
        table.add({std::string(title), duration(time.total_s()), percent(time.total_s(), whole_s),
                   duration(time.compute_s), duration(time.mpi_s), duration(time.io_s)});
    }
    // A program without scopes is all one phase.
    return phases.size() > 1 ? table.render() : "";
}

std::string equation_table(const Profile& profile, double whole_s) {
    Table table("By equation (time in its linear solver, mean over ranks)", "llrrrrr",
                {"Field", "Solver", "Solves", "Iterations", "Time", "Share", "MPI"});
    for (const auto& row : equations_of(profile)) {
        for (const auto& [equation, solves] : row.parts) {
            table.add({row.field + (equation.region.empty() ? "" : " in " + equation.region),
                       equation.solver, count(solves.solves), count(solves.iterations),
                       duration(solves.time_s), percent(solves.time_s, whole_s),
                       duration(solves.mpi_s)});
        }
    }
    return table.render();
}

std::string call_table(const Profile& profile, double whole_s) {
    Table table("By MPI call (sum over ranks)", "lrrrrr",
                {"Call", "Calls", "Bytes", "Time", "Share", "Per call"});
    for (const auto& [name, sums] : calls_of(profile)) {
        const auto calls = static_cast<double>(sums.calls);
        table.add({name, count(sums.calls), byte_size(sums.bytes), duration(sums.time_s),
                   percent(sums.time_s, whole_s * static_cast<double>(profile.ranks.size())),
                   duration(calls > 0 ? std::optional(sums.time_s / calls) : std::nullopt)});
    }
    return table.render();
}

std::string rank_table(const Profile& profile, bool full) {
    std::vector<std::uint32_t> shown;
    for (const auto& [number, rank] : profile.ranks) {
        shown.push_back(number);
    }
    std::string title = "By rank";
    if (!full && shown.size() > 2 * ranks_at_each_end) {
        std::stable_sort(shown.begin(), shown.end(), [&](std::uint32_t a, std::uint32_t b) {
            return profile.ranks.at(a).usage.time.mpi_s < profile.ranks.at(b).usage.time.mpi_s;
        });
        shown.erase(shown.begin() + ranks_at_each_end, shown.end() - ranks_at_each_end);
        title += fmt::format(" (the {0} busiest and the {0} idlest; --full lists all)",
                             ranks_at_each_end);
    }
    Table table(
        title, "rllrrrrrrr",
        {"Rank", "Host", "CPUs", "Cells", "Faces", "Compute", "MPI", "I/O", "Memory", "Written"});
    for (const auto number : shown) {
        const auto& [facts, usage] =
            std::tie(profile.ranks.at(number).facts, profile.ranks.at(number).usage);
        table.add({std::to_string(number), fact(facts, "host").value_or("-"),
                   fact(facts, "cpus").value_or("-"), count(usage.cells),
                   count(usage.processor_faces), duration(usage.time.compute_s),
                   duration(usage.time.mpi_s), duration(usage.time.io_s),
                   byte_size(usage.resident_bytes), byte_size(usage.written_bytes)});
    }
    return table.render();
}

}  // namespace

std::string render_text(const Profile& profile, bool full) {
    const auto overview = overview_of(profile);
    auto text = heading(profile, overview);
    if (!overview.time) {
        return text + "\nNo finished step has been recorded.\n";
    }
    const double whole_s = overview.time->total_s();
    text += time_table(overview, *overview.time, profile.complete);
    if (overview.efficiency && profile.rank_count > 1) {
        text += efficiency_table(*overview.efficiency);
    }
    text += phase_table(profile, whole_s) + equation_table(profile, whole_s) +
            call_table(profile, whole_s) + rank_table(profile, full);
    if (full) {
        text += scope_table(profile, whole_s) + size_table(profile) + peer_table(profile) +
                setup_tables(profile);
    }
    return text + step_table(profile);
}

}  // namespace foamscope::analysis
