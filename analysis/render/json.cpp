#include "analysis/render/json.h"

#include "analysis/particles.h"
#include "analysis/render/json_values.h"
#include "analysis/render/scope_waits.h"
#include "analysis/render/words.h"

namespace foamscope::analysis {
namespace {

using namespace json;

Json times_json(const std::optional<Times>& time) {
    return {{"compute_s", time ? Json(time->compute_s) : Json()},
            {"mpi_s", time ? Json(time->mpi_s) : Json()},
            {"io_s", time ? Json(time->io_s) : Json()}};
}

Json usage_json(const Usage& usage) {
    return joined(
        joined({{"cells", or_null(usage.cells)}, {"wall_s", usage.wall_s}}, times_json(usage.time)),
        {{"processor_faces", or_null(usage.processor_faces)},
         {"parcels", or_null(usage.parcels)},
         {"resident_bytes", or_null(usage.resident_bytes)},
         {"written_bytes", usage.written_bytes},
         {"internal_faces", or_null(usage.internal_faces)},
         {"face_span", or_null(usage.face_span)},
         {"cpu_s", or_null(usage.cpu_s)},
         {"voluntary_switches", or_null(usage.voluntary_switches)},
         {"involuntary_switches", or_null(usage.involuntary_switches)},
         {"cpu_migrations", or_null(usage.cpu_migrations)}});
}

Json solves_json(const Solves& solves) {
    return {{"solves", solves.solves},
            {"iterations", solves.iterations},
            {"limit_hits", solves.limit_hits},
            {"time_s", solves.time_s},
            {"mpi_s", solves.mpi_s},
            {"initial_residual", or_null(solves.initial_residual)},
            {"final_residual", or_null(solves.final_residual)}};
}

Json part_json(const format::Equation& equation, const Solves& solves) {
    return joined({{"region", text_or_null(equation.region)},
                   {"field", equation.field},
                   {"solver", equation.solver}},
                  solves_json(solves));
}

Json run_json(const Profile& profile, const Overview& overview) {
    Json run{{"ranks", profile.rank_count},          {"steps", or_null(overview.steps)},
             {"cells", or_null(overview.cells)},     {"wall_s", or_null(overview.wall_s)},
             {"complete", profile.complete},         {"startup_s", or_null(overview.startup_s)},
             {"parcels", or_null(overview.parcels)}, {"started", utc_time(profile.run_id)}};
    for (const char* key :
         {"program", "case", "start_time", "decomposition", "monitor", "generated"}) {
        run[key] = or_null(fact(profile.run, key));
    }
    for (const char* key : {"foamscope", "openfoam", "openfoam_build", "mpi"}) {
        run["versions"][key] = or_null(fact(profile.run, key));
    }
    return run;
}

Json selection_json(const Selection& selection) {
    const auto range_json = [](const auto& range) {
        return range.is_everything()
                   ? Json()
                   : Json{{"first", or_null(range.first)}, {"last", or_null(range.last)}};
    };
    return {{"steps", range_json(selection.steps)},
            {"time", range_json(selection.time)},
            {"ranks", range_json(selection.ranks)}};
}

Json efficiency_json(const std::optional<Efficiency>& efficiency,
                     const std::optional<Waits>& waits) {
    return {{"parallel", efficiency ? Json(efficiency->parallel) : Json()},
            {"load_balance", efficiency ? Json(efficiency->load_balance) : Json()},
            {"communication", efficiency ? Json(efficiency->communication) : Json()},
            {"serialisation", waits ? or_null(waits->serialisation) : Json()},
            {"transfer", waits ? or_null(waits->transfer) : Json()},
            {"estimated", efficiency && efficiency->estimated}};
}

Json rank_json(std::uint32_t number, const Rank& rank, const std::optional<Waits>& waits) {
    const auto peer_json = [](const auto& peer) -> Json {
        return {
            {"rank", peer.first}, {"messages", peer.second.messages}, {"bytes", peer.second.bytes}};
    };
    return joined(joined({{"rank", number}, {"host", or_null(fact(rank.facts, "host"))}},
                         joined(usage_json(rank.usage), rank_waits_json(waits, number))),
                  {{"startup_s", or_null(rank.startup_s)},
                   {"cpus", or_null(fact(rank.facts, "cpus"))},
                   {"world_rank", or_null(number_fact(rank.facts, "world_rank"))},
                   {"peers", list(rank.peers, peer_json)},
                   {"engines", rank_engines_json(rank)}});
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

Json equations_json(const Profile& profile, const std::vector<ScopeRow>& scopes) {
    const auto coarsest = coarsest_levels(scopes);
    const auto part = [](const auto& one) { return part_json(one.equation, one.solves); };
    return list(equations_of(profile), [&](const EquationRow& row) {
        const auto level = coarsest.find(row.field);
        return joined(
            joined({{"field", row.field}, {"solver", row.solver}}, solves_json(row.solves)),
            {{"coarsest_level_s", level == coarsest.end() ? Json() : Json(level->second.total_s())},
             {"parts", list(row.parts, part)}});
    });
}

Json phase_json(const Phase& phase) {
    return joined({{"phase", phase.id}, {"time_s", phase.time.total_s()}}, times_json(phase.time));
}

Json clouds_json(const std::optional<Clouds>& clouds) {
    const auto part = [](const CloudPart& one) {
        return joined({{"time_s", one.time.total_s()}, {"wait_s", or_null(one.wait_s)}},
                      times_json(one.time));
    };
    return !clouds ? Json()
                   : Json{{"tracking", part(clouds->tracking)},
                          {"transfer", part(clouds->transfer)},
                          {"rest", part(clouds->rest)},
                          {"busiest_rank", clouds->busiest_rank},
                          {"longest_tracking_s", clouds->longest_tracking_s}};
}

Json packing_json(const Profile& profile) {
    const auto parts = list(packing_of(profile), [](const PackingPart& part) -> Json {
        return {{"name", part.name},
                {"calls", part.calls},
                {"bytes", or_null(part.bytes)},
                {"time_s", part.time_s}};
    });
    return parts.empty() ? Json() : Json{{"time_s", mean_packing_s(profile)}, {"parts", parts}};
}

Json scopes_json(const Diagnosis& diagnosis, const std::vector<ScopeRow>& rows) {
    const auto& waits = diagnosis.waits;
    const auto waited =
        waits ? waits_of_rows(diagnosis.profile, *waits, rows) : std::vector<ScopeWaits>();
    auto scopes = Json::array();
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const auto& row = rows[index];
        scopes.push_back(joined({{"name", row.name},
                                 {"kind", name_of(row.kind)},
                                 {"parent", row.depth == 0 ? Json() : Json(row.parent)},
                                 {"entries", row.entries},
                                 {"mpi_calls", row.mpi_calls},
                                 {"time_s", row.time.total_s()},
                                 {"self_s", row.self.total_s()},
                                 {"wait_s", waits ? Json(waited[index].wait_s) : Json()}},
                                times_json(row.time)));
    }
    return scopes;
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
    return {{"region", text_or_null(fact(solver, "region").value_or(""))},
            {"fields", or_null(fact(solver, "fields"))},
            {"settings", object_of(settings_of(solver))}};
}

Json facts_json(const Profile& profile) {
    Json::object_t sections;
    for (const auto& [name, entries] : profile.sections) {
        // They come in order of name, so no search is needed.
        if (sections.empty() || sections.back().first != name) {
            sections.emplace_back(name, Json::array());
        }
        sections.back().second.push_back(object_of(entries));
    }
    return sections;
}

Json step_json(const std::pair<const std::uint64_t, Step>& entry) {
    const auto& step = entry.second;
    const auto rank_usage = [](const auto& rank) {
        return joined({{"rank", rank.first}, {"wait_s", nullptr}}, usage_json(rank.second));
    };
    const auto part = [](const auto& solved) { return part_json(solved.first, solved.second); };
    return {{"index", step.index},
            {"time", step.time},
            {"ranks", list(step.ranks, rank_usage)},
            {"equations", list(step.equations, part)}};
}

}  // namespace

Json json::report_json(const Diagnosis& diagnosis) {
    const auto& profile = diagnosis.profile;
    const auto& overview = diagnosis.overview;
    const auto scopes = scope_tree_of(profile);
    const auto rank = [&](const auto& entry) {
        return rank_json(entry.first, entry.second, diagnosis.waits);
    };
    Json report{{"schema", 1},
                {"capture", {{"path", profile.path}, {"bytes", profile.capture_bytes}}},
                {"problems", profile.problems},
                {"selection", selection_json(profile.selection)},
                {"run", run_json(profile, overview)},
                {"time", times_json(overview.time)},
                {"efficiency", efficiency_json(overview.efficiency, diagnosis.waits)}};
    for (const auto part_of :
         {findings_json, traces_json, probes_json, backends_json, transport_json}) {
        report = joined(std::move(report), part_of(diagnosis));
    }
    const auto add = [&](const char* key, Json value) {
        report = joined(std::move(report), {{key, nullptr}});
        report[key] = std::move(value);
    };
    add("phases", list(phases_of(profile), phase_json));
    add("clouds", clouds_json(clouds_of(profile, diagnosis.waits)));
    add("packing", packing_json(profile));
    add("equations", equations_json(profile, scopes));
    add("mpi", list(calls_of(profile), call_json));
    add("ranks", list(profile.ranks, rank));
    add("scopes", scopes_json(diagnosis, scopes));
    add("hosts", list(profile.hosts, host_json));
    add("solvers", list(profile.solvers, solver_json));
    add("facts", facts_json(profile));
    if (profile.steps) {
        add("steps", list(*profile.steps, step_json));
    }
    return report;
}

std::string json::text_of(const Json& report) {
    return report.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string render_json(const Diagnosis& diagnosis) {
    return json::text_of(report_json(diagnosis));
}

}  // namespace foamscope::analysis
