#include <fmt/core.h>

#include <algorithm>

#include "analysis/particles.h"
#include "analysis/render/scope_waits.h"
#include "analysis/render/tables.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

using Row = std::vector<std::string>;

// A table whose first columns are followed by a time and its parts.
Table split_table(const std::string& alignment, Row header) {
    header.insert(header.end(), {"Time", "Share", "Work", "Waiting", "Transfer", "MPI", "I/O"});
    return {alignment + "rrrrrrr", std::move(header)};
}

Row split_row(const Report& report, Row row, const Times& time, double wait_s) {
    const bool has_mpi = report.is_parallel();
    const bool is_split = has_mpi && report.waits;
    wait_s = std::min(wait_s, time.mpi_s);
    row.insert(
        row.end(),
        {duration(time.total_s()), report.share(time.total_s()), duration(time.compute_s),
         is_split ? duration(wait_s) : unknown, is_split ? duration(time.mpi_s - wait_s) : unknown,
         has_mpi && !is_split ? duration(time.mpi_s) : unknown, duration(time.io_s)});
    return row;
}

std::string means(const Report& report, const std::string& title) {
    if (!report.is_parallel()) {
        return title;
    }
    const bool is_estimate = report.waits && report.waits->coverage.estimated;
    return title +
           (is_estimate ? " (mean over ranks; waiting is estimated)" : " (mean over ranks)");
}

std::vector<ScopeWaits> waits_in(const Report& report, const std::vector<ScopeRow>& rows) {
    return report.waits ? waits_of_rows(report.profile, *report.waits, rows)
                        : std::vector<ScopeWaits>(rows.size());
}

// The last part of its path.
std::string indented_name(const Profile& profile, const ScopeRow& row) {
    const auto above =
        row.depth < 2 ? "" : path_of(profile, profile.scopes[row.scope].scope.parent) + " > ";
    return std::string(2 * row.depth, ' ') + path_of(profile, row.scope).substr(above.size());
}

// The share of each linear solver's MPI time that is waiting, by the name of its scope.
std::map<std::string, double> waiting_shares(const Report& report,
                                             const std::vector<ScopeRow>& rows) {
    const auto waited = waits_in(report, rows);
    std::map<std::string, double> mpi_s;
    std::map<std::string, double> shares;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const auto& row = rows[index];
        if (row.kind == format::ScopeKind::linear_solver && row.time.mpi_s > 0) {
            shares[row.name] += waited[index].wait_s;
            mpi_s[row.name] += row.time.mpi_s;
        }
    }
    for (auto& [name, share] : shares) {
        share /= mpi_s[name];
    }
    return shares;
}

// A coupled solver has one scope for all components: "U" for "Ux", "R" for "Rxy".
double share_for(const std::map<std::string, double>& shares, const std::string& field) {
    for (std::size_t suffix = 0; suffix <= 2 && suffix < field.size(); ++suffix) {
        if (const auto found = shares.find(field.substr(0, field.size() - suffix));
            found != shares.end()) {
            return found->second;
        }
    }
    return 0;
}

void add_solver_notes(Report& report, const std::vector<EquationRow>& equations,
                      const std::vector<ScopeRow>& scopes) {
    constexpr std::size_t most = 4;
    const auto coarsest = coarsest_levels(scopes);
    std::vector<std::string> levels;
    std::vector<std::string> limited;
    for (const auto& row : equations) {
        const auto level = coarsest.find(row.field);
        if (level != coarsest.end() && (report.full || levels.size() < most)) {
            const auto& time = level->second;
            levels.push_back(
                fmt::format("{} for {} ({} of its solver{})", duration(time.total_s()), row.field,
                            percent(time.total_s(), row.solves.time_s),
                            report.is_parallel() ? "; " + duration(time.mpi_s) + " in MPI" : ""));
        }
        if (row.solves.limit_hits > 0 && (report.full || limited.size() < most)) {
            limited.push_back(fmt::format("{} in {} of {}", row.field, count(row.solves.limit_hits),
                                          counted(row.solves.solves, "solve")));
        }
    }
    if (!levels.empty()) {
        report.say("GAMG's coarsest level took " + listed(levels) + ".");
    }
    if (!limited.empty()) {
        report.say("Stopped at maxIter, short of the tolerance: " + listed(limited) + ".",
                   Tone::warning);
    }
}

}  // namespace

void add_time_split(Report& report) {
    const auto& overview = report.diagnosis.overview;
    const auto time = overview.time.value_or(Times());
    document::Bars bars;
    const auto add = [&](std::string label, double seconds, Tone tone) {
        bars.bars.push_back({std::move(label),
                             fmt::format("{} {:>6}", duration(seconds), report.share(seconds)),
                             time.total_s() > 0 ? seconds / time.total_s() : 0, tone});
    };
    add("Work", time.compute_s, Tone::plain);
    if (report.is_parallel() && report.waits) {
        const double wait_s = std::min(report.waits->wait_s, time.mpi_s);
        add(report.traced("Waiting for other ranks"), wait_s, Tone::bad);
        add(report.traced("Transfer"), time.mpi_s - wait_s, Tone::warning);
    } else if (time.mpi_s > 0) {
        add("MPI, with waiting", time.mpi_s, Tone::warning);
    }
    add("I/O", time.io_s, Tone::plain);
    report.heading(fmt::format(
        "Where the time went: {}{}{}", duration(time.total_s()),
        report.is_parallel() ? " on the mean rank" : "",
        overview.startup_s ? ", after " + duration(overview.startup_s) + " of start-up" : ""));
    report.document.parts.emplace_back(std::move(bars));
    add_trace_note(report);
}

void add_phases(Report& report) {
    const auto phases = phases_of(report.profile);
    // A program without scopes is all one phase.
    if (phases.size() < 2) {
        return;
    }
    const auto waited = report.waits ? waits_by_phase(report.profile, *report.waits)
                                     : std::map<std::string_view, double>();
    auto table = split_table("l", {"Phase"});
    for (const auto& [id, title, time] : phases) {
        table.rows.push_back(
            split_row(report, {std::string(title)}, time, waited.contains(id) ? waited.at(id) : 0));
    }
    report.table(means(report, "By phase"), std::move(table));
}

void add_clouds(Report& report) {
    const auto clouds = clouds_of(report.profile, report.waits);
    if (!clouds) {
        return;
    }
    auto table = split_table("l", {"Part"});
    const auto add = [&](const char* title, const CloudPart& part) {
        table.rows.push_back(split_row(report, {title}, part.time, part.wait_s.value_or(0)));
    };
    add("Tracking", clouds->tracking);
    if (report.is_parallel()) {
        add("Parcel transfer", clouds->transfer);
    }
    add("Injection and the rest", clouds->rest);
    report.table(means(report, "Particle clouds"), std::move(table));
    if (report.is_parallel()) {
        report.say(fmt::format("Rank {} tracked longest, for {}. Ranks that finish tracking "
                               "sooner wait in the parcel transfer.",
                               clouds->busiest_rank, duration(clouds->longest_tracking_s)),
                   Tone::faint);
    }
}

void add_packing(Report& report) {
    Table table{"lrrrr", {"Done by", "Calls", "Bytes", "Time", "Share"}};
    for (const auto& part : packing_of(report.profile)) {
        table.rows.push_back(
            {part.name, count(part.calls), byte_size(part.bytes), duration(part.time_s),
             report.share(part.time_s / static_cast<double>(report.profile.ranks.size()))});
    }
    report.table("Packing (sum over ranks)", std::move(table));
}

void add_equations(Report& report) {
    const auto scopes = scope_tree_of(report.profile);
    const auto shares = waiting_shares(report, scopes);
    const auto equations = equations_of(report.profile);
    auto table = split_table("llrr", {"Field", "Solver", "Solves", "Iterations"});
    for (const auto& row : equations) {
        const double waiting = share_for(shares, row.field);
        for (const auto& [equation, solves] : row.parts) {
            const auto name = row.field + (equation.region.empty() ? "" : " in " + equation.region);
            table.rows.push_back(split_row(
                report, {name, equation.solver, count(solves.solves), count(solves.iterations)},
                {std::max(solves.time_s - solves.mpi_s, 0.0), solves.mpi_s, 0},
                waiting * solves.mpi_s));
            table.rows.back().back() = unknown;
        }
    }
    report.table(means(report, "By equation: its linear solver"), std::move(table), 10);
    add_solver_notes(report, equations, scopes);
}

void add_scopes(Report& report) {
    constexpr std::size_t most = 14;
    const auto rows = scope_tree_of(report.profile);
    if (rows.size() < 2) {
        return;
    }
    // No scope is longer than its parent, so the longest ones make a tree.
    std::vector<double> lengths(rows.size());
    std::transform(rows.begin(), rows.end(), lengths.begin(),
                   [](const auto& row) { return row.time.total_s(); });
    std::sort(lengths.rbegin(), lengths.rend());
    const double least_s = std::max(lengths[std::min(most, rows.size()) - 1], 0.005 * lengths[0]);

    const auto waited = waits_in(report, rows);
    auto table = split_table("lrr", {"Scope", "Entries", "Own"});
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const auto& row = rows[index];
        if (report.full || row.time.total_s() >= least_s) {
            table.rows.push_back(
                split_row(report,
                          {indented_name(report.profile, row),
                           report.full && index > 0 ? fmt::format("{:.0f}", row.entries) : unknown,
                           report.full ? duration(row.self.total_s()) : unknown},
                          row.time, waited[index].wait_s));
        }
    }
    const auto left_out = rows.size() - table.rows.size();
    report.table(means(report, "By scope, with those inside it"), std::move(table));
    if (left_out > 0) {
        report.say("--full lists " + counted(left_out, "shorter scope") + ".", Tone::faint);
    }
}

}  // namespace foamscope::analysis::render
