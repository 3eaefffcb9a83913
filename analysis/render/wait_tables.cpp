#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/render/scope_waits.h"
#include "analysis/render/tables.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

using Seconds = std::map<std::uint32_t, double>;

// Longest first, and without those that are zero.
std::vector<std::pair<std::uint32_t, double>> longest_of(const Seconds& seconds) {
    std::vector<std::pair<std::uint32_t, double>> all(seconds.begin(), seconds.end());
    std::erase_if(all, [](const auto& one) { return !(one.second > 0); });
    std::stable_sort(all.begin(), all.end(), [](auto a, auto b) { return a.second > b.second; });
    return all;
}

Seconds by_rank(const Waits& waits, double RankWaits::*figure) {
    Seconds seconds;
    for (const auto& [rank, own] : waits.ranks) {
        seconds[rank] = own.*figure;
    }
    return seconds;
}

const Waits* waits_to_show(const Report& report) {
    return report.is_parallel() && report.waits && !report.waits->ranks.empty() ? &*report.waits
                                                                                : nullptr;
}

// Outside OpenFOAM's scopes, a solver assembles matrices and evaluates models.
std::string place_of(const Report& report, std::uint32_t scope) {
    if (scope > 0) {
        return path_of(report.profile, scope);
    }
    return report.diagnosis.overview.steps ? "assembly and models" : "the program";
}

std::string host_of(const Profile& profile, std::uint32_t rank) {
    const auto found = profile.traced_ranks.find(rank);
    return found == profile.traced_ranks.end() || found->second.host.empty() ? unknown
                                                                             : found->second.host;
}

std::string title_of(WaitKind kind) {
    constexpr std::array<const char*, wait_kinds> titles{"late sender", "late receiver",
                                                         "wait at collective", "late broadcast"};
    return titles.at(static_cast<std::size_t>(kind));
}

// The worst culprit, where it was late, and where that was felt.
std::string blame(const Report& report, const Waits& waits) {
    const auto culprits = longest_of(by_rank(waits, &RankWaits::caused_s));
    if (culprits.empty()) {
        return {};
    }
    const auto [culprit, caused_s] = culprits[0];
    auto text = fmt::format("Rank {} caused the most waiting: {} of it.", culprit,
                            percent(caused_s, all_waiting_s(waits)));
    Seconds late_in;
    Seconds felt_in;
    for (const auto& state : waits.states) {
        if (state.culprit == culprit) {
            late_in[state.culprit_scope] += state.time_s;
            felt_in[state.scope] += state.time_s;
        }
    }
    const auto late = longest_of(late_in);
    if (!late.empty() && report.profile.scopes.size() > 1) {
        const auto felt = longest_of(felt_in)[0].first;
        text += fmt::format(
            " {} was late chiefly in {}{}.",
            waits.states.size() < Waits::max_states ? "It" : "In the longest waits, it",
            place_of(report, late[0].first),
            felt == late[0].first ? "" : "; the wait was longest in " + place_of(report, felt));
    }
    return text;
}

void add_longest_waits(Report& report, const Waits& waits) {
    Table table{"rllrlr", {"Rank", "Waited in", "State", "For rank", "On host", "Time"}};
    if (report.profile.scopes.size() > 1) {
        table.alignment += 'l';
        table.header.emplace_back("Scope");
    }
    // All members of a collective wait alike, and would fill the table.
    std::set<std::tuple<std::string, WaitKind, std::uint32_t, std::uint32_t>> shown;
    for (const auto& state : waits.states) {
        if (!shown.emplace(state.call, state.kind, state.culprit, state.scope).second &&
            !report.full) {
            continue;
        }
        table.rows.push_back(
            {std::to_string(state.rank), state.call, title_of(state.kind),
             std::to_string(state.culprit),
             report.profile.hosts.size() > 1 ? host_of(report.profile, state.culprit) : unknown,
             duration(state.time_s), place_of(report, state.scope)});
        table.rows.back().resize(table.alignment.size());
    }
    report.table(report.traced("Longest waits"), std::move(table), 5);
}

}  // namespace

void add_waits_by_scope(Report& report) {
    const auto* waits = waits_to_show(report);
    if (waits == nullptr || waits->wait_s <= 0) {
        return;
    }
    if (report.profile.scopes.size() < 2) {
        add_longest_waits(report, *waits);
        report.say(blame(report, *waits));
        return;
    }
    Seconds weight;
    for (std::uint32_t scope = 0; scope < waits->scopes.size(); ++scope) {
        weight[scope] = std::max(waits->scopes[scope].wait_s, waits->scopes[scope].caused_s);
    }
    std::map<std::uint32_t, Seconds> waited_for;
    for (const auto& state : waits->states) {
        waited_for[state.scope][state.culprit] += state.time_s;
    }
    const double all_s = all_waiting_s(*waits);
    Table table{"lrrr", {"Scope", "Caused here", "Waited here", "Chiefly for rank"}};
    for (const auto& [scope, seconds] : longest_of(weight)) {
        if (!report.full && seconds < 0.01 * all_s) {
            break;
        }
        const auto culprits = longest_of(waited_for[scope]);
        table.rows.push_back({place_of(report, scope),
                              percent(waits->scopes[scope].caused_s, all_s),
                              percent(waits->scopes[scope].wait_s, all_s),
                              culprits.empty() ? unknown : std::to_string(culprits[0].first)});
    }
    report.table(report.traced("Who caused the waiting, and where") + " (shares of all of it)",
                 std::move(table), 6);
    report.say(blame(report, *waits));
}

void add_critical_path(Report& report) {
    constexpr std::size_t most = 3;
    const auto* waits = waits_to_show(report);
    if (waits == nullptr || waits->critical_compute_s + waits->critical_mpi_s <= 0) {
        return;
    }
    const double length_s = waits->critical_compute_s + waits->critical_mpi_s;
    Seconds by_scope;
    for (std::uint32_t scope = 0; scope < waits->scopes.size(); ++scope) {
        by_scope[scope] = waits->scopes[scope].critical_path_s;
    }
    const auto largest = [&](const Seconds& seconds, auto name) {
        std::vector<std::string> phrases;
        for (const auto& [number, part_s] : longest_of(seconds)) {
            if (phrases.size() < most) {
                phrases.push_back(name(number) + " (" + percent(part_s, length_s) + ")");
            }
        }
        return listed(phrases);
    };
    auto text = fmt::format("Only what is on it can shorten the run: {} of work and {} of MPI.",
                            duration(waits->critical_compute_s), duration(waits->critical_mpi_s));
    const auto ranks = largest(by_rank(*waits, &RankWaits::critical_path_s),
                               [](auto rank) { return "rank " + std::to_string(rank); });
    text += ranks.empty() ? "" : " It runs longest on " + ranks + ".";
    const auto scopes = largest(by_scope, [&](auto scope) { return place_of(report, scope); });
    text += scopes.empty() || by_scope.size() < 2 ? "" : " Its longest parts are " + scopes + ".";
    report.heading(report.traced("Critical path"));
    report.say(std::move(text));
}

void add_wait_states(Report& report) {
    const auto* waits = waits_to_show(report);
    const double mpi_s = report.diagnosis.overview.time.value_or(Times()).mpi_s;
    if (waits == nullptr || mpi_s <= 0) {
        return;
    }
    document::Bars bars;
    const auto add = [&](std::string label, double seconds, Tone tone) {
        bars.bars.push_back({std::move(label),
                             fmt::format("{} {:>6}", duration(seconds), percent(seconds, mpi_s)),
                             std::min(seconds / mpi_s, 1.0), tone});
    };
    for (std::size_t kind = 0; kind < wait_kinds; ++kind) {
        add(title_of(static_cast<WaitKind>(kind)), waits->kind_s[kind], Tone::bad);
    }
    add("transfer", std::max(mpi_s - waits->wait_s, 0.0), Tone::warning);
    report.heading(report.traced("MPI time by wait state") + " (mean over ranks)");
    report.document.parts.emplace_back(std::move(bars));

    Table table{"rlrrr", {"Rank", "Host", "Caused", "Of all waiting", "Of the critical path"}};
    for (const auto& [rank, caused_s] : longest_of(by_rank(*waits, &RankWaits::caused_s))) {
        table.rows.push_back({std::to_string(rank), host_of(report.profile, rank),
                              duration(caused_s), percent(caused_s, all_waiting_s(*waits)),
                              percent(waits->ranks.at(rank).critical_path_s,
                                      waits->critical_compute_s + waits->critical_mpi_s)});
    }
    report.table(report.traced("Culprits") + " (the others' waiting, summed)", std::move(table), 4);
    add_longest_waits(report, *waits);
}

}  // namespace foamscope::analysis::render
