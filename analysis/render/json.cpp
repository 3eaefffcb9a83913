#include "analysis/render/json.h"

#include <nlohmann/json.hpp>

#include "analysis/metrics.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis {
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json(nullptr);
}

Json region_json(const std::string& region) { return region.empty() ? Json() : Json(region); }

Json joined(Json first, const Json& second) {
    first.update(second);
    return first;
}

Json times_json(const std::optional<Times>& time) {
    return {{"compute_s", time ? Json(time->compute_s) : Json()},
            {"mpi_s", time ? Json(time->mpi_s) : Json()},
            {"io_s", time ? Json(time->io_s) : Json()}};
}

Json usage_json(const Usage& usage) {
    return joined(
        joined({{"cells", or_null(usage.cells)}, {"wall_s", usage.wall_s}}, times_json(usage.time)),
        {{"wait_s", nullptr},
         {"processor_faces", or_null(usage.processor_faces)},
         {"parcels", or_null(usage.parcels)},
         {"resident_bytes", or_null(usage.resident_bytes)},
         {"written_bytes", usage.written_bytes}});
}

Json solves_json(const Solves& solves) {
    return {{"solves", solves.solves},
            {"iterations", solves.iterations},
            {"time_s", solves.time_s},
            {"mpi_s", solves.mpi_s},
            {"initial_residual", or_null(solves.initial_residual)},
            {"final_residual", or_null(solves.final_residual)}};
}

Json part_json(const format::Equation& equation, const Solves& solves) {
    return joined({{"region", region_json(equation.region)},
                   {"field", equation.field},
                   {"solver", equation.solver}},
                  solves_json(solves));
}

Json run_json(const Profile& profile, const Overview& overview) {
    Json run{{"ranks", profile.rank_count},          {"steps", or_null(overview.steps)},
             {"cells", or_null(overview.cells)},     {"wall_s", or_null(overview.wall_s)},
             {"complete", profile.complete},         {"startup_s", or_null(overview.startup_s)},
             {"parcels", or_null(overview.parcels)}, {"started", utc_time(profile.run_id)}};
    for (const char* key : {"program", "case", "start_time", "decomposition", "monitor"}) {
        run[key] = or_null(fact(profile.run, key));
    }
    for (const char* key : {"foamscope", "openfoam", "openfoam_build", "mpi"}) {
        run["versions"][key] = or_null(fact(profile.run, key));
    }
    return run;
}

Json efficiency_json(const std::optional<Efficiency>& efficiency) {
    return {{"parallel", efficiency ? Json(efficiency->parallel) : Json()},
            {"load_balance", efficiency ? Json(efficiency->load_balance) : Json()},
            {"communication", efficiency ? Json(efficiency->communication) : Json()},
            {"serialisation", nullptr},
            {"transfer", nullptr},
            {"estimated", efficiency && efficiency->estimated}};
}

// A list of `item_json(item)` for each of `items`.
Json list(const auto& items, auto item_json) {
    auto all = Json::array();
    for (const auto& item : items) {
        all.push_back(item_json(item));
    }
    return all;
}

Json rank_json(const std::pair<const std::uint32_t, Rank>& entry) {
    const auto& [number, rank] = entry;
    const auto peer_json = [](const auto& peer) -> Json {
        return {
            {"rank", peer.first}, {"messages", peer.second.messages}, {"bytes", peer.second.bytes}};
    };
    return joined(joined({{"rank", number}, {"host", or_null(fact(rank.facts, "host"))}},
                         usage_json(rank.usage)),
                  {{"startup_s", or_null(rank.startup_s)},
                   {"cpus", or_null(fact(rank.facts, "cpus"))},
                   {"world_rank", or_null(number_fact(rank.facts, "world_rank"))},
                   {"peers", list(rank.peers, peer_json)}});
}

Json call_json(const std::pair<std::string, CallSums>& entry) {
    const auto& [name, sums] = entry;
    auto sizes = Json::array();
    for (std::size_t bucket = 0; bucket < sums.sizes.size(); ++bucket) {
        if (sums.sizes[bucket] > 0) {
            const auto [least, most] = bytes_of_bucket(bucket);
            sizes.push_back({{"min_bytes", least},
                             {"max_bytes", or_null(most)},
                             {"count", sums.sizes[bucket]}});
        }
    }
    return {{"call", name},
            {"calls", sums.calls},
            {"bytes", sums.bytes},
            {"time_s", sums.time_s},
            {"sizes", sizes}};
}

Json equation_json(const EquationRow& row) {
    auto json = joined({{"field", row.field}, {"solver", row.solver}}, solves_json(row.solves));
    json["parts"] =
        list(row.parts, [](const auto& part) { return part_json(part.equation, part.solves); });
    return json;
}

Json phase_json(const Phase& phase) {
    return joined({{"phase", phase.id}, {"time_s", phase.time.total_s()}}, times_json(phase.time));
}

Json scope_json(const ScopeRow& row) {
    return joined({{"name", row.name},
                   {"kind", name_of(row.kind)},
                   {"parent", row.depth == 0 ? Json() : Json(row.parent)},
                   {"entries", row.entries},
                   {"mpi_calls", row.mpi_calls},
                   {"time_s", row.time.total_s()},
                   {"self_s", row.self.total_s()}},
                  times_json(row.time));
}

Json host_json(const std::pair<const std::string, format::Entries>& entry) {
    const auto& [name, facts] = entry;
    Json host{{"name", name},
              {"cpu_model", or_null(fact(facts, "cpu_model"))},
              {"cores", or_null(number_fact(facts, "cores"))},
              {"threads", or_null(number_fact(facts, "threads"))},
              {"kernel", or_null(fact(facts, "kernel"))}};
    if (const auto topology = fact(facts, "topology_xml")) {
        host["topology_xml"] = *topology;
    }
    return host;
}

Json solver_json(const format::Entries& solver) {
    const auto settings = settings_of(solver);
    return {{"region", region_json(fact(solver, "region").value_or(""))},
            {"fields", or_null(fact(solver, "fields"))},
            {"settings", Json::object_t(settings.begin(), settings.end())}};
}

Json step_json(const std::pair<const std::uint64_t, Step>& entry) {
    const auto& step = entry.second;
    const auto rank_usage = [](const auto& rank) {
        return joined({{"rank", rank.first}}, usage_json(rank.second));
    };
    const auto part = [](const auto& solved) { return part_json(solved.first, solved.second); };
    return {{"index", step.index},
            {"time", step.time},
            {"ranks", list(step.ranks, rank_usage)},
            {"equations", list(step.equations, part)}};
}

}  // namespace

std::string render_json(const Profile& profile) {
    const auto overview = overview_of(profile);
    Json report{{"schema", 1},
                {"capture", {{"path", profile.path}, {"bytes", profile.capture_bytes}}},
                {"problems", profile.problems},
                {"run", run_json(profile, overview)},
                {"time", times_json(overview.time)},
                {"efficiency", efficiency_json(overview.efficiency)},
                {"findings", Json::array()},
                {"phases", list(phases_of(profile), phase_json)},
                {"equations", list(equations_of(profile), equation_json)},
                {"mpi", list(calls_of(profile), call_json)},
                {"ranks", list(profile.ranks, rank_json)},
                {"scopes", list(scope_tree_of(profile), scope_json)},
                {"hosts", list(profile.hosts, host_json)},
                {"solvers", list(profile.solvers, solver_json)}};
    if (profile.steps) {
        report["steps"] = list(*profile.steps, step_json);
    }
    return report.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace foamscope::analysis
