#include "analysis/backends.h"
#include "analysis/from_log.h"
#include "analysis/render/json_values.h"
#include "analysis/render/scope_waits.h"
#include "analysis/transport.h"

namespace foamscope::analysis::json {
namespace {

constexpr std::size_t most_functions = 200;

Json roles_json(const std::vector<Role>& roles) {
    return list(roles, [](Role role) { return name_of(role); });
}

Json finding_json(const Finding& finding) {
    const auto& [where, text] = finding.change;
    return {{"id", finding.id},
            {"severity", name_of(finding.severity)},
            {"roles", roles_json(finding.roles)},
            {"title", finding.title},
            {"evidence", finding.evidence},
            {"action", finding.action},
            {"advice", finding.advice},
            {"change", text.empty() ? Json() : Json{{"where", where}, {"text", text}}},
            {"gain_s", has_gain(finding) ? Json(finding.gain_s) : Json()},
            {"basis", finding.basis},
            {"ranks", finding.ranks},
            {"details", object_of(finding.details)}};
}

Json ruled_out_json(const RuledOut& remedy) {
    return {{"id", remedy.id}, {"roles", roles_json(remedy.roles)}, {"reason", remedy.reason}};
}

Json kinds_json(const std::array<double, wait_kinds>& kind_s) {
    Json kinds;
    for (std::size_t kind = 0; kind < wait_kinds; ++kind) {
        kinds[std::string(name_of(static_cast<WaitKind>(kind)))] = kind_s[kind];
    }
    return kinds;
}

Json coverage_json(const TraceCoverage& coverage) {
    return {{"windows", coverage.windows},
            {"events", coverage.events},
            {"time_share", coverage.time_share},
            {"matched_share", coverage.matched_share},
            {"estimated", coverage.estimated},
            {"method", coverage.method},
            {"clocks", coverage.clocks},
            {"max_clock_offset_s", or_null(coverage.max_clock_offset_s)},
            {"max_clock_drift", or_null(coverage.max_clock_drift)}};
}

Json sums_json(const ScopeWaits& sums) {
    return {{"wait_s", sums.wait_s},
            {"caused_s", sums.caused_s},
            {"critical_path_s", sums.critical_path_s}};
}

Json waits_json(const Profile& profile, const Waits& waits) {
    const auto state_json = [&](const WaitState& state) -> Json {
        return {{"kind", name_of(state.kind)},
                {"rank", state.rank},
                {"call", state.call},
                {"scope", path_of(profile, state.scope)},
                {"equation", text_or_null(equation_of(profile, state.scope))},
                {"culprit", state.culprit},
                {"culprit_scope", path_of(profile, state.culprit_scope)},
                {"time_s", state.time_s}};
    };
    const auto call_json = [](const auto& call) -> Json {
        return {{"call", call.first},
                {"wait_s", call.second.wait_s},
                {"transfer_s", call.second.transfer_s},
                {"by_kind", kinds_json(call.second.kind_s)}};
    };
    const auto equation_json = [](const EquationWaits& row) {
        return joined({{"equation", row.equation}, {"culprit", or_null(row.culprit)}},
                      sums_json(row.sums));
    };
    auto scopes = Json::array();
    for (std::uint32_t index = 0; index < waits.scopes.size(); ++index) {
        const auto& sums = waits.scopes[index];
        if (sums.wait_s + sums.caused_s + sums.critical_path_s > 0) {
            scopes.push_back(joined({{"scope", path_of(profile, index)}}, sums_json(sums)));
        }
    }
    return {{"wait_s", waits.wait_s},
            {"by_kind", kinds_json(waits.kind_s)},
            {"states", list(waits.states, state_json)},
            {"equations", list(waits_by_equation(profile, waits), equation_json)},
            {"scopes", std::move(scopes)},
            {"calls", list(waits.calls, call_json)}};
}

Json rates_json(const CounterRow& row) {
    return {
        {"events", row.events.empty() ? Json() : object_of(row.events)},
        {"ipc", or_null(row.ipc)},
        {"cycles_per_s", or_null(row.cycles_per_s)},
        {"flops_per_s", or_null(row.flops_per_s)},
        {"cache_misses_per_1000_instructions", or_null(row.cache_misses_per_1000_instructions)}};
}

Json counters_json(const CounterSummary& counters) {
    auto phases = Json::array();
    for (std::size_t index = 1; index < counters.rows.size(); ++index) {
        const auto& row = counters.rows[index];
        phases.push_back(joined({{"phase", row.phase}}, rates_json(row)));
    }
    return joined(rates_json(counters.rows.empty() ? CounterRow() : counters.rows[0]),
                  {{"hardware", counters.has_hardware},
                   {"note", text_or_null(counters.note)},
                   {"voluntary_switches", or_null(counters.voluntary_switches)},
                   {"involuntary_switches", or_null(counters.involuntary_switches)},
                   {"cpu_migrations", or_null(counters.cpu_migrations)},
                   {"phases", std::move(phases)}});
}

Json component_json(const ComponentRow& row) {
    return {
        {"component", row.id}, {"title", row.title}, {"time_s", row.time_s}, {"share", row.share}};
}

Json function_json(const FunctionRow& row) {
    return {{"function", text_or_null(row.function)},
            {"library", row.library},
            {"time_s", row.time_s},
            {"share", row.share}};
}

Json served_json(const ServedBy& row) {
    return {{"call", row.call},
            {"backend", row.backend},
            {"calls", row.sums.calls},
            {"time_s", row.sums.time_s}};
}

Json trial_json(const CollectiveTrial& trial) {
    return {{"call", trial.call},
            {"min_bytes", trial.min_bytes},
            {"max_bytes", trial.max_bytes},
            {"order_matters", trial.order_matters},
            {"native_s", trial.native_s},
            {"tree_s", trial.tree_s},
            {"best_tree", trial.best_tree},
            {"chosen", trial.chosen},
            {"native_calls", trial.native_calls},
            {"tree_calls", trial.tree_calls}};
}

Json moved_json(std::string_view engine, const Moved& moved) {
    return {{"engine", engine},
            {"messages", moved.messages},
            {"bytes", moved.bytes},
            {"helped_bytes", moved.helped_bytes}};
}

Json engine_json(const EngineUse& use) {
    return joined(moved_json(use.engine, use.moved), {{"from_bytes", or_null(use.from_bytes)}});
}

Json transfer_json(const TransferKinds& kinds) {
    return {{"one_way_s", kinds.one_way_s},
            {"both_busy_s", kinds.both_busy_s},
            {"small_s", kinds.small_s},
            {"between_hosts_s", kinds.between_hosts_s}};
}

}  // namespace

Json transport_json(const Diagnosis& diagnosis) {
    const auto transport = transport_of(diagnosis.profile, diagnosis.overview, diagnosis.waits);
    if (!transport) {
        return {{"transport", nullptr}};
    }
    const auto& use = transport->use;
    return {{"transport",
             {{"mode", use ? use->mode : "native"},
              {"verdict", name_of(transport->verdict)},
              {"cause", transport->obstacle ? Json(name_of(*transport->obstacle)) : Json()},
              {"reason", transport->reason},
              {"gain_s", or_null(transport->gain_s)},
              {"transfer", transport->transfer ? transfer_json(*transport->transfer) : Json()},
              {"mean_local_bytes", or_null(transport->sizes.mean_local_bytes)},
              {"large_share", or_null(transport->sizes.large_share)},
              {"engines", use ? list(use->engines, engine_json) : Json()},
              {"two_copies_from_bytes", use ? or_null(use->two_copies_from) : Json()},
              {"measured", use ? Json(use->is_measured) : Json()},
              {"settings", use ? text_or_null(use->settings) : Json()},
              {"shortfall", use ? text_or_null(use->shortfall) : Json()}}}};
}

Json rank_engines_json(const Rank& rank) {
    Json engines;
    for (std::size_t index = 0; rank.transport && index < format::engine_names.size(); ++index) {
        engines.push_back(moved_json(format::engine_names[index], rank.transport->moved[index]));
    }
    return engines;
}

Json backends_json(const Diagnosis& diagnosis) {
    const auto backends = backends_of(diagnosis.profile, diagnosis.overview, diagnosis.waits);
    if (!backends) {
        return {{"collectives", nullptr}};
    }
    return {{"collectives",
             {{"mode", backends->mode},
              {"verdict", name_of(backends->verdict)},
              {"reason", backends->reason},
              {"transfer_s", or_null(backends->transfer_s)},
              {"saved_s", or_null(backends->saved_s)},
              {"missed_s", or_null(backends->missed_s)},
              {"served", list(backends->served, served_json)},
              {"trials", list(backends->trials, trial_json)}}}};
}

Json cost_json(const Cost& cost) {
    return {{"cores", cost.cores},
            {"used", cost.used_h},
            {"wasted", cost.wasted_h()},
            {"mpi", cost.mpi_h},
            {"avoidable", cost.avoidable_h}};
}

Json findings_json(const Diagnosis& diagnosis) {
    const auto& findings = diagnosis.findings;
    const auto cost = cost_of(diagnosis);
    return {{"verdict", findings.verdict},
            {"gain_s", findings.gain_s},
            {"core_hours", cost ? cost_json(*cost) : Json()},
            {"findings", list(findings.found, finding_json)},
            {"ruled_out", list(findings.ruled_out, ruled_out_json)}};
}

Json traces_json(const Diagnosis& diagnosis) {
    const auto& waits = diagnosis.waits;
    if (!waits) {
        return {{"trace", nullptr}, {"waits", nullptr}, {"critical_path", nullptr}};
    }
    return {{"trace", coverage_json(waits->coverage)},
            {"waits", waits_json(diagnosis.profile, *waits)},
            {"critical_path",
             {{"compute_s", waits->critical_compute_s}, {"mpi_s", waits->critical_mpi_s}}}};
}

Json probes_json(const Diagnosis& diagnosis) {
    const auto& hotspots = diagnosis.profile.hotspots;
    const bool sampled = hotspots.samples > 0;
    return {{"counters", counters_json(diagnosis.counters)},
            {"samples", sampled ? Json(hotspots.samples) : Json()},
            {"components", sampled ? list(components_of(hotspots), component_json) : Json()},
            {"functions",
             sampled ? list(functions_of(hotspots, most_functions), function_json) : Json()}};
}

Json rank_waits_json(const std::optional<Waits>& waits, std::uint32_t rank) {
    const auto* own = waits && waits->ranks.contains(rank) ? &waits->ranks.at(rank) : nullptr;
    const bool known = own != nullptr;
    return {{"wait_s", known ? Json(own->wait_s) : Json()},
            {"wait_by_kind", known ? kinds_json(own->kind_s) : Json()},
            {"caused_s", known ? Json(own->caused_s) : Json()},
            {"critical_path_s", known ? Json(own->critical_path_s) : Json()}};
}

}  // namespace foamscope::analysis::json
