// Is my run efficient? How many cores? What do I change? One screen, in plain words.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/from_log.h"
#include "analysis/particles.h"
#include "analysis/render/cost.h"
#include "analysis/render/report.h"
#include "analysis/render/roles.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"
#include "format/scope_names.h"

namespace foamscope::analysis::render {
namespace {

constexpr std::size_t most_actions = 3;

std::string in_plain_words(std::string text) {
    for (const auto& [jargon, plain] :
         {std::pair<std::string_view, const char*>{"ranks ", "cores "},
          {"rank ", "core "},
          {"MPI_Abort", "for the run to be aborted"}}) {
        for (auto at = text.find(jargon); at != std::string::npos; at = text.find(jargon, at + 1)) {
            text.replace(at, jargon.size(), plain);
        }
    }
    return text;
}

// Three digits, and no exponent however short the run.
std::string core_hours(double hours) {
    if (hours >= 99.5 || hours <= 0) {
        return fmt::format("{:.0f}", hours);
    }
    const int decimals = (hours < 1 ? 1 : 2) - static_cast<int>(std::floor(std::log10(hours)));
    return fmt::format("{:.{}f}", hours, decimals);
}

void add_caveats(Report& report) {
    constexpr std::size_t most = 4;
    const auto caveats = caveats_of(report.profile);
    for (std::size_t index = 0; index < caveats.size(); ++index) {
        if (index == most && !report.full) {
            report.say("--full lists " + counted(caveats.size() - most, "more note") + ".",
                       Tone::warning);
            break;
        }
        report.say(in_plain_words(caveats[index]), Tone::warning);
    }
}

// The rules leave the engineer out of what is too small or too doubtful to act on.
std::vector<const Finding*> actions_of(const Diagnosis& diagnosis) {
    std::vector<const Finding*> actions;
    for (const auto& finding : diagnosis.findings.found) {
        if (is_for(Role::engineer, finding.roles)) {
            actions.push_back(&finding);
        }
    }
    return actions;
}

// Returns how many were shown.
std::size_t add_actions(Report& report, std::vector<const Finding*> findings) {
    constexpr std::size_t lines_for_entries = 10;
    findings.resize(std::min(findings.size(), report.full ? Report::all_rows : most_actions));
    std::size_t lines = 0;
    for (const auto* finding : findings) {
        lines += lines_of(finding->change.text).size();
    }
    for (const auto* finding : findings) {
        auto action =
            action_of(report.diagnosis, *finding, !report.full && lines > lines_for_entries);
        // The verdict, just above, may end in the first one's title, but for its capital letter.
        const auto& reason = finding->title;
        const bool was_said =
            reason.empty() || (finding == findings.front() &&
                               report.diagnosis.findings.verdict.ends_with(reason.substr(1)));
        action.title = was_said ? finding->action : reason + " " + finding->action;
        if (finding->change.where.ends_with("decomposeParDict")) {
            action.title +=
                " Then run reconstructPar, to keep any results, and decomposePar -force.";
        }
        report.document.parts.emplace_back(std::move(action));
    }
    return findings.size();
}

// Without this, a trial that one cost dominates would look healthy for no reason.
void add_largest_doubt(Report& report) {
    const auto& found = report.diagnosis.findings.found;
    const auto doubt = std::find_if(found.begin(), found.end(), [](const Finding& finding) {
        return finding.details.contains("tentative");
    });
    if (doubt != found.end()) {
        report.say(doubt->title + (has_gain(*doubt)
                                       ? " Only a longer run can show whether that matters."
                                       : " A log cannot show whether that matters."));
    }
}

std::string plain_title(const Phase& phase, bool is_openfoam) {
    if (!is_openfoam) {
        return "Computing";
    }
    if (phase.id == "assembly" || phase.id == "equation_setup") {
        return "Models and building equations";
    }
    return phase.id == "linear_solvers" ? "Solving equations"
           : phase.id == "mesh_update"  ? "Moving or refining the mesh"
           : phase.id == "ami"          ? "Sliding interfaces (AMI)"
           : phase.id == "writing"      ? "Writing results"
                                        : std::string(phase.title);
}

// Moves the work in snappyHexMesh's phases out of "Computing".
void split_meshing(const Profile& profile, std::map<std::string, double>& seconds) {
    const std::map<std::string_view, std::string> titles{
        {format::scope_name::castellating, "Refining the mesh (castellate)"},
        {format::scope_name::snapping, "Snapping to the surfaces"},
        {format::scope_name::adding_layers, "Adding layers"}};
    std::vector<std::string> title_of(profile.scopes.size());
    for (std::size_t index = 1; index < profile.scopes.size(); ++index) {
        const auto& sums = profile.scopes[index];
        const auto own = titles.find(sums.scope.name);
        title_of[index] = own != titles.end() ? own->second : title_of[sums.scope.parent];
        if (!title_of[index].empty()) {
            const double work_s = sums.self.compute_s / static_cast<double>(profile.ranks.size());
            seconds[title_of[index]] += work_s;
            seconds["Computing"] -= work_s;
        }
    }
}

// Largest first. Waiting is taken out of the phases, so that the parts add up.
std::vector<std::pair<std::string, double>> plain_parts(const Diagnosis& diagnosis,
                                                        const Cost& cost) {
    const bool is_openfoam = diagnosis.overview.steps.has_value();
    std::map<std::string, double> seconds;
    for (const auto& phase : phases_of(diagnosis.profile)) {
        const auto title = plain_title(phase, is_openfoam);
        seconds[title] += phase.time.compute_s;
        seconds[is_openfoam ? title : "Reading and writing files"] += phase.time.io_s;
        seconds["Waiting and exchanging data"] += phase.time.mpi_s;
    }
    if (!is_openfoam && diagnosis.profile.run.contains("openfoam")) {
        split_meshing(diagnosis.profile, seconds);
    }
    seconds["Starting up"] = cost.judged_s - diagnosis.overview.wall_s.value_or(0);
    std::erase_if(seconds, [](const auto& part) { return part.second <= 0; });
    std::vector<std::pair<std::string, double>> parts(seconds.begin(), seconds.end());
    std::stable_sort(parts.begin(), parts.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    return parts;
}

// Which physics is dear: a question of modelling, and so the engineer's.
std::string models_sentence(const Profile& profile) {
    constexpr std::uint64_t least_samples = 200;
    constexpr std::size_t most = 2;
    std::vector<std::string> models;
    for (const auto& row : components_of(profile.hotspots)) {
        for (const char* model : {"chemistry", "turbulence", "thermophysics", "radiation"}) {
            if (row.id == model && row.share >= 0.1 && models.size() < most) {
                models.push_back(row.id + " takes about " + whole_percent(row.share, 1));
            }
        }
    }
    return models.empty() || profile.hotspots.samples < least_samples
               ? ""
               : "Among the models, " + listed(models) + ".";
}

std::string particles_sentence(const Report& report, double least_s) {
    const auto clouds = clouds_of(report.profile, report.waits);
    if (clouds && report.is_parallel() &&
        clouds->tracking.time.total_s() + clouds->transfer.time.total_s() >= least_s) {
        return fmt::format("Tracking particles took {}, and their transfer, with waiting, {}.",
                           duration(clouds->tracking.time.total_s()),
                           duration(clouds->transfer.time.total_s()));
    }
    const double packing_s = mean_packing_s(report.profile);
    return packing_s > least_s ? "Packing and unpacking data took " + duration(packing_s) + "."
                               : "";
}

void add_time(Report& report, const Cost& cost, std::size_t most_bars) {
    auto parts = plain_parts(report.diagnosis, cost);
    double whole_s = 0;
    for (const auto& [title, seconds] : parts) {
        whole_s += seconds;
    }
    if (!report.full) {
        std::erase_if(parts, [&](const auto& part) { return part.second < 0.005 * whole_s; });
    }
    while (!report.full && parts.size() > most_bars) {
        const double last_s = parts.back().second;
        parts.pop_back();
        parts.back() = {"Everything else", parts.back().second + last_s};
    }
    document::Bars bars;
    for (const auto& [title, seconds] : parts) {
        bars.bars.push_back(
            {title, fmt::format("{} {:>4}", duration(seconds), whole_percent(seconds, whole_s)),
             seconds / whole_s, title.starts_with("Waiting") ? Tone::warning : Tone::plain});
    }
    if (!bars.bars.empty()) {
        const double startup_s = cost.run_s - cost.judged_s;
        report.heading(
            fmt::format("Where the {} went{}", duration(whole_s),
                        startup_s > 0 ? ", after " + duration(startup_s) + " of starting up" : ""));
        report.document.parts.emplace_back(std::move(bars));
        report.say(models_sentence(report.profile), Tone::faint);
        report.say(particles_sentence(report, report.full ? 0 : 0.01 * whole_s), Tone::faint);
    }
}

bool was_found(const Diagnosis& diagnosis, std::string_view id) {
    const auto actions = actions_of(diagnosis);
    return std::any_of(actions.begin(), actions.end(), [&](auto* one) { return one->id == id; });
}

std::string cores_sentence(const Report& report, const Cost& cost) {
    const auto& overview = report.diagnosis.overview;
    if (cost.cores < report.profile.ranks.size() || was_found(report.diagnosis, "oversubscribed")) {
        return "Cores: this run had to take turns on them. Only on cores of its own can it tell "
               "how many are worth using.";
    }
    if (!report.is_parallel()) {
        return "Cores: a run on one cannot tell how much more would gain. Try two, and compare.";
    }
    if (!overview.efficiency || report.profile.ranks.size() < report.profile.rank_count) {
        return "Cores: it takes figures from all of them to judge their number.";
    }
    const auto busy = fmt::format("Cores: these {} worked {}{} of the time", count(cost.cores),
                                  overview.efficiency->estimated ? "about " : "",
                                  whole_percent(overview.efficiency->parallel, 1));
    if (was_found(report.diagnosis, "too-few-cells-per-rank")) {
        return busy + ". They are too many for this mesh: fewer would cost less.";
    }
    for (const char* id : {"load-imbalance", "slow-rank", "halo-volume", "large-local-messages",
                           "reduction-latency"}) {
        if (was_found(report.diagnosis, id)) {
            return busy + ". Cut the waiting before you add more.";
        }
    }
    if (was_found(report.diagnosis, "memory-bandwidth")) {
        return busy + ". More would help only on further hosts.";
    }
    if (overview.efficiency->parallel < 0.7) {
        return busy + ". More would gain little, and fewer would cost less.";
    }
    const double compute_s = overview.time.value_or(Times()).compute_s;
    return fmt::format(
        "{}. Twice as many might save up to {} of it, but would wait more: only a trial can tell.",
        busy, whole_percent(compute_s / 2, cost.judged_s));
}

}  // namespace

std::string cost_sentence(const Cost& cost) {
    const auto used = "Cost: " + core_hours(cost.used_h) + " core-hours used";
    if (cost.wasted_h() <= 0) {
        return used + ", none found to be wasted.";
    }
    return cost.avoidable_h >= cost.mpi_h
               ? fmt::format("{}, about {} of them wasted.", used, core_hours(cost.wasted_h()))
               : fmt::format("{}, {} of them wasted in waiting.", used,
                             core_hours(cost.wasted_h()));
}

std::size_t add_plain_advice(Report& report) {
    add_verdict(report);
    add_caveats(report);
    const auto actions = add_actions(report, actions_of(report.diagnosis));
    if (actions == 0) {
        add_largest_doubt(report);
    }
    return actions;
}

void write_for_engineer(Report& report) {
    const auto& diagnosis = report.diagnosis;
    const auto cost = cost_of(diagnosis);
    const auto processes = report.profile.rank_count;
    const bool takes_turns = cost && cost->cores < report.profile.ranks.size();
    report.document.title = title_of(
        diagnosis, takes_turns ? count(processes) + " processes on " + counted(cost->cores, "core")
                               : counted(processes, "core"));
    if (!cost) {
        add_caveats(report);
        report.say("No finished step has been recorded.");
        return;
    }
    const auto actions = add_plain_advice(report);
    add_time(report, *cost, actions < most_actions ? 5 : 4);
    report.say(cost_sentence(*cost));
    report.say(cores_sentence(report, *cost));

    add_ruled_out(report, Role::engineer, actions == 0 ? 2 : 0);
    if (report.full) {
        add_solver_settings(report);
        report.say(origin_of(report.profile), Tone::faint);
    }
    const auto more = actions_of(diagnosis).size() - actions;
    report.say(fmt::format("{}For the details: --role developer, --role hpc.",
                           more > 0 ? "--full has " + counted(more, "more action") + ". " : ""),
               Tone::faint);
}

}  // namespace foamscope::analysis::render
