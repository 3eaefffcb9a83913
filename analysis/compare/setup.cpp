#include "analysis/compare/setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/render/words.h"

namespace foamscope::analysis::compare {
namespace {

// In the order in which they are listed.
enum class Topic : std::uint8_t { placement, machine, software, mesh, dictionaries, backends };

using Setup = std::map<std::pair<Topic, std::string>, std::string>;

void put(Setup& setup, Topic topic, const std::string& name, std::optional<std::string> value) {
    if (value && !value->empty()) {
        setup[{topic, name}] = std::move(*value);
    }
}

std::string all_of(const std::set<std::string>& values) {
    return fmt::format("{}", fmt::join(values, " | "));
}

// What went with a lost host's file is unknown, and no change.
bool lacks_ranks(const Profile& profile) { return profile.ranks.size() < profile.rank_count; }

void add_placement(Setup& setup, const Profile& profile) {
    put(setup, Topic::placement, "ranks", count(profile.rank_count));
    if (lacks_ranks(profile)) {
        return;
    }
    std::map<std::string, std::vector<std::string>> cpus_by_host;
    std::size_t stretches = 0;
    std::optional<std::string> last_host;
    for (const auto& [number, rank] : profile.ranks) {
        const auto host = fact(rank.facts, "host").value_or("?");
        cpus_by_host[host].push_back(fact(rank.facts, "cpus").value_or("?"));
        stretches += host == last_host ? 0U : 1U;
        last_host = host;
    }
    std::set<std::string> bindings;
    std::set<std::string> crowds;
    for (const auto& [host, cpus] : cpus_by_host) {
        const bool are_alike = cpus.size() > 1 && std::set(cpus.begin(), cpus.end()).size() == 1;
        bindings.insert(are_alike ? "all on " + cpus[0] : fmt::format("{}", fmt::join(cpus, " ")));
        crowds.insert(count(cpus.size()));
    }
    put(setup, Topic::placement, "hosts", count(cpus_by_host.size()));
    put(setup, Topic::placement, "binding", all_of(bindings));
    if (cpus_by_host.size() > 1) {
        put(setup, Topic::placement, "ranks per host", all_of(crowds));
        put(setup, Topic::placement, "rank order",
            stretches == cpus_by_host.size() ? "host by host"
                                             : count(stretches - 1) + " changes of host");
    }
}

void add_machine(Setup& setup, const Profile& profile) {
    for (const auto& [key, name] : {std::pair{"name", "host names"},
                                    {"cpu_model", "processor"},
                                    {"cores", "cores per host"},
                                    {"threads", "threads per host"},
                                    {"kernel", "kernel"}}) {
        std::set<std::string> values;
        for (const auto& [host, facts] : profile.hosts) {
            values.insert(fact(facts, key).value_or("?"));
        }
        put(setup, Topic::machine, name, lacks_ranks(profile) ? "" : all_of(values));
    }
    for (const auto* key :
         {"program", "monitor", "foamscope", "openfoam", "openfoam_build", "mpi"}) {
        put(setup, Topic::software, key, fact(profile.run, key));
    }
}

void add_mesh(Setup& setup, const Run& run) {
    for (const auto* key : {"decomposition", "processor_weights", "dimensions", "start_time"}) {
        put(setup, Topic::mesh, key, fact(run.profile.run, key));
    }
    if (!run.overview.cells) {
        return;
    }
    std::uint64_t most = 0;
    std::uint64_t faces = 0;
    for (const auto& [number, rank] : run.profile.ranks) {
        most = std::max(most, rank.usage.cells.value_or(0));
        faces += rank.usage.processor_faces.value_or(0);
    }
    put(setup, Topic::mesh, "cells", count(run.overview.cells));
    put(setup, Topic::mesh, "cells of the largest rank", count(most));
    if (faces > 0 || run.profile.rank_count == 1) {  // foamscope run does not count them.
        put(setup, Topic::mesh, "faces between ranks", count(faces / 2));
    }
}

void add_entries(Setup& setup, const std::string& dictionary, const format::Entries& section,
                 const format::Entries& entries) {
    const auto region = fact(section, "region").value_or("");
    for (const auto& [key, value] : entries) {
        put(setup, Topic::dictionaries,
            fmt::format("{}{}{}/{}", region, region.empty() ? "" : "/", dictionary, key), value);
    }
}

// On one line, so that a new function object is one change.
std::string function_of(const format::Entries& entries) {
    auto text = fact(entries, "type").value_or("?");
    for (const auto& [key, value] : entries) {
        text += key == "name" || key == "type" ? "" : fmt::format("; {} {}", key, value);
    }
    return text;
}

void add_sections(Setup& setup, const Profile& profile) {
    for (const auto& solver : profile.solvers) {
        add_entries(setup, "fvSolution/solvers/" + fact(solver, "fields").value_or(""), solver,
                    settings_of(solver));
    }
    for (const auto& [section, entries] : profile.sections) {
        const auto name = fact(entries, "name").value_or("");
        if (section == "control") {
            add_entries(setup, "controlDict", entries, entries);
        } else if (section == "algorithm") {
            add_entries(setup, "fvSolution/" + name, entries, settings_of(entries));
        } else if (section == "mesh") {
            add_entries(setup, "mesh", entries, {{"type", fact(entries, "type").value_or("")}});
            add_entries(setup, "dynamicMeshDict", entries, settings_of(entries));
        } else if (section == "function") {
            put(setup, Topic::dictionaries, "functions/" + name, function_of(entries));
        } else if (section == "collectives") {
            put(setup, Topic::backends, "collectives", fact(entries, "mode"));
        } else if (section == "reorder") {
            put(setup, Topic::backends, "reorder", "on");
        }
    }
    for (const auto& [number, rank] : profile.ranks) {
        if (rank.transport) {
            put(setup, Topic::backends, "transport", fact(rank.transport->facts, "mode"));
        }
    }
}

}  // namespace

std::vector<Setting> changed_settings(std::span<const Run* const> runs) {
    std::map<Setup::key_type, std::vector<std::optional<std::string>>> all;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        Setup setup;
        add_placement(setup, runs[index]->profile);
        add_machine(setup, runs[index]->profile);
        add_mesh(setup, *runs[index]);
        add_sections(setup, runs[index]->profile);
        for (auto& [key, value] : setup) {
            all.try_emplace(key, runs.size()).first->second[index] = std::move(value);
        }
    }
    std::vector<Setting> changed;
    for (auto& [key, values] : all) {
        std::set<std::optional<std::string>> known;
        for (std::size_t index = 0; index < runs.size(); ++index) {
            if (values[index] || !lacks_ranks(runs[index]->profile)) {
                known.insert(values[index]);
            }
        }
        if (known.size() > 1) {
            changed.push_back({key.second, std::move(values), key.first == Topic::placement});
        }
    }
    return changed;
}

}  // namespace foamscope::analysis::compare
