// Is my run efficient? How many cores? What do I change? One screen, in plain words.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/render/cost.h"
#include "analysis/render/report.h"
#include "analysis/render/roles.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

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
    seconds["Starting up"] = cost.run_s - diagnosis.overview.wall_s.value_or(0);
    std::erase_if(seconds, [](const auto& part) { return part.second <= 0; });
    std::vector<std::pair<std::string, double>> parts(seconds.begin(), seconds.end());
    std::stable_sort(parts.begin(), parts.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    return parts;
}

void add_time(Report& report, const Cost& cost, std::size_t most_bars) {
    auto parts = plain_parts(report.diagnosis, cost);
    double whole_s = 0;
    for (const auto& [title, seconds] : parts) {
        whole_s += seconds;
    }
    while (!report.full && parts.size() > 1 &&
           (parts.size() > most_bars || parts[parts.size() - 2].second < 0.005 * whole_s)) {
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
        report.heading(fmt::format("Where the {} went", duration(whole_s)));
        report.document.parts.emplace_back(std::move(bars));
    }
}

std::string cost_sentence(const Cost& cost) {
    const auto used = "Cost: " + core_hours(cost.used_h) + " core-hours used";
    if (cost.wasted_h() <= 0) {
        return used + ", none found to be wasted.";
    }
    const bool is_avoidable = cost.avoidable_h >= cost.mpi_h;
    return fmt::format("{}, {}{} wasted ({}){}.", used, is_avoidable ? "about " : "",
                       core_hours(cost.wasted_h()), whole_percent(cost.wasted_h(), cost.used_h),
                       is_avoidable ? "" : " in waiting");
}

bool was_found(const Diagnosis& diagnosis, std::string_view id) {
    const auto actions = actions_of(diagnosis);
    return std::any_of(actions.begin(), actions.end(), [&](auto* one) { return one->id == id; });
}

std::string cores_sentence(const Report& report, const Cost& cost) {
    const auto& overview = report.diagnosis.overview;
    if (cost.cores < report.profile.ranks.size() || was_found(report.diagnosis, "oversubscribed")) {
        return "Cores: the processes had to take turns. Give each a core of its own; only then "
               "can a run tell how many are worth using.";
    }
    if (!report.is_parallel()) {
        return "Cores: a run on one cannot tell how much more would gain. Try two, and compare.";
    }
    if (!overview.efficiency || !report.profile.selection.ranks.is_everything()) {
        return "Cores: it takes figures from all of them to judge their number.";
    }
    const auto busy = fmt::format("Cores: once started, these {} worked {}{} of the time",
                                  count(cost.cores), overview.efficiency->estimated ? "about " : "",
                                  whole_percent(overview.efficiency->parallel, 1));
    if (was_found(report.diagnosis, "too-few-cells-per-rank")) {
        return busy + ". They are too many for this mesh: fewer would cost less.";
    }
    if (was_found(report.diagnosis, "load-imbalance") || was_found(report.diagnosis, "slow-rank")) {
        return busy + ". Even them out before you add more.";
    }
    if (overview.efficiency->parallel < 0.7) {
        return busy + ". More would gain little, and fewer would cost less.";
    }
    const double compute_s = overview.time.value_or(Times()).compute_s;
    return fmt::format(
        "{}. Twice as many might save up to {} of the run time, but waiting grows "
        "with their number: only a trial can tell.",
        busy, whole_percent(compute_s / 2, cost.run_s));
}

}  // namespace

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
    add_verdict(report);
    add_caveats(report);
    const auto all_actions = actions_of(diagnosis);
    const auto actions =
        std::min(all_actions.size(), report.full ? Report::all_rows : most_actions);
    for (std::size_t index = 0; index < actions; ++index) {
        auto action = action_of(diagnosis, *all_actions[index]);
        action.paragraphs = {{all_actions[index]->action}};
        report.document.parts.emplace_back(std::move(action));
    }
    add_time(report, *cost, actions < 2 ? 6 : 4);
    report.say(cost_sentence(*cost));
    report.say(cores_sentence(report, *cost));

    std::size_t room = report.full ? Report::all_rows : actions < 2 ? 2 - actions : 0;
    for (const auto& remedy : diagnosis.findings.ruled_out) {
        if (room > 0 && is_for(Role::engineer, remedy.roles)) {
            report.say(remedy.reason);
            --room;
        }
    }
    if (report.full) {
        add_solver_settings(report);
        report.say(origin_of(report.profile), Tone::faint);
    }
    const auto more = all_actions.size() - actions;
    report.say(fmt::format("{}For the details: --role developer, --role hpc.",
                           more > 0 ? "--full has " + counted(more, "more action") + ". " : ""),
               Tone::faint);
}

}  // namespace foamscope::analysis::render
