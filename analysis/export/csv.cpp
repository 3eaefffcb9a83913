#include "analysis/export/csv.h"

#include "analysis/export/csv_row.h"
#include "analysis/load.h"
#include "analysis/render/scope_waits.h"
#include "analysis/scopes.h"

namespace foamscope::analysis {
namespace {

using csv::Row;

constexpr std::string_view usage_columns =
    "wall_s,compute_s,mpi_s,io_s,cells,processor_faces,parcels,resident_bytes,written_bytes,cpu_s,"
    "voluntary_switches,involuntary_switches,cpu_migrations";

Row& add_usage(Row& row, const Usage& usage) {
    return row.add(usage.wall_s, usage.time.compute_s, usage.time.mpi_s, usage.time.io_s,
                   usage.cells, usage.processor_faces, usage.parcels, usage.resident_bytes,
                   usage.written_bytes, usage.cpu_s, usage.voluntary_switches,
                   usage.involuntary_switches, usage.cpu_migrations);
}

template <typename Value>
std::optional<Value> only_if(bool is_measured, Value value) {
    return is_measured ? std::optional(value) : std::nullopt;
}

// The entry of one of Waits' maps, if the traces have one.
template <typename Key, typename Sums>
std::pair<bool, Sums> waits_of(const Diagnosis& diagnosis, std::map<Key, Sums> Waits::*map,
                               const Key& key) {
    const auto& waits = diagnosis.waits;
    return waits && ((*waits).*map).contains(key) ? std::pair(true, ((*waits).*map).at(key))
                                                  : std::pair(false, Sums());
}

std::string wait_columns() {
    std::string columns = "wait_s";
    for (std::size_t kind = 0; kind < wait_kinds; ++kind) {
        columns += fmt::format(",{}_s", name_of(static_cast<WaitKind>(kind)));
    }
    return columns;
}

Row& add_waits(Row& row, bool is_traced, const auto& sums) {
    row.add(only_if(is_traced, sums.wait_s));
    for (const auto seconds : sums.kind_s) {
        row.add(only_if(is_traced, seconds));
    }
    return row;
}

void write_ranks(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "rank,world_rank,host,cpus,steps,startup_s," << usage_columns << ',' << wait_columns()
        << ",caused_s,critical_path_s\r\n";
    for (const auto& [number, rank] : diagnosis.profile.ranks) {
        const auto [is_traced, waits] = waits_of(diagnosis, &Waits::ranks, number);
        Row row;
        row.add(number, number_fact(rank.facts, "world_rank"), fact(rank.facts, "host"),
                fact(rank.facts, "cpus"), only_if(rank.steps > 0, rank.steps), rank.startup_s);
        add_waits(add_usage(row, rank.usage), is_traced, waits)
            .add(only_if(is_traced, waits.caused_s), only_if(is_traced, waits.critical_path_s))
            .write_to(out);
    }
}

void write_steps(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "step,time,ranks,wall_s,compute_s,mpi_s,io_s,busiest_s,iterations,cells,parcels,"
           "resident_bytes,written_bytes";
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        out << ',' << phase_id(static_cast<format::ScopeKind>(phase)) << "_s";
    }
    out << "\r\n";
    const auto& overview = diagnosis.overview;
    for (const auto& step : diagnosis.profile.series) {
        Row row;
        row.add(step.index, step.time, step.ranks, step.wall_s, step.mean.compute_s,
                step.mean.mpi_s, step.mean.io_s, step.busiest_s,
                only_if(overview.steps.has_value(), step.iterations),
                only_if(step.cells > 0, step.cells),
                only_if(overview.parcels.has_value(), step.parcels),
                only_if(step.resident_bytes > 0, step.resident_bytes), step.written_bytes);
        for (const auto seconds : step.phase_s) {
            row.add(seconds);
        }
        row.write_to(out);
    }
}

void write_steps_of_ranks(const Profile& part, std::ostream& out) {
    if (!part.steps) {
        return;
    }
    for (const auto& [rank, unused] : part.ranks) {
        for (const auto& [record, step] : *part.steps) {
            if (const auto usage = step.ranks.find(rank); usage != step.ranks.end()) {
                add_usage(Row().add(rank, step.index, step.time), usage->second).write_to(out);
            }
        }
    }
}

// Every rank and step would not fit in memory at once, so this reads some ranks at a time.
void write_rank_steps(const Diagnosis& diagnosis, std::ostream& out, const Progress& progress) {
    constexpr std::uint64_t rows_at_a_time = 500'000;
    out << "rank,step,time," << usage_columns << "\r\n";
    const auto& profile = diagnosis.profile;
    auto selection = profile.selection;
    double ranks_done = 0;
    for (auto next = profile.ranks.begin(); next != profile.ranks.end();) {
        if (progress) {
            progress("Writing each rank's steps",
                     ranks_done / static_cast<double>(profile.ranks.size()));
        }
        selection.ranks.first = next->first;
        std::uint64_t rows = 0;
        for (; next != profile.ranks.end() && rows < rows_at_a_time; ++next, ++ranks_done) {
            selection.ranks.last = next->first;
            rows += next->second.steps;
        }
        if (rows > 0) {
            write_steps_of_ranks(
                load_profile(profile.path, {.steps = true, .selection = selection}), out);
        }
    }
}

void write_scopes(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "scope,parent,name,path,kind,entries,time_s,self_s,compute_s,mpi_s,io_s,mpi_calls,"
           "wait_s\r\n";
    const auto& waits = diagnosis.waits;
    const auto rows = scope_tree_of(diagnosis.profile);
    const auto waited = waits ? waits_of_rows(diagnosis.profile, *waits, rows)
                              : std::vector<ScopeWaits>(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const auto& row = rows[index];
        Row()
            .add(index, only_if(index > 0, row.parent), row.name,
                 path_of(diagnosis.profile, row.scope), name_of(row.kind), row.entries,
                 row.time.total_s(), row.self.total_s(), row.time.compute_s, row.time.mpi_s,
                 row.time.io_s, row.mpi_calls, only_if(waits.has_value(), waited[index].wait_s))
            .write_to(out);
    }
}

void write_equations(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "region,field,solver,solves,iterations,limit_hits,time_s,mpi_s,initial_residual,"
           "final_residual\r\n";
    for (const auto& field : equations_of(diagnosis.profile)) {
        for (const auto& [equation, sums] : field.parts) {
            Row()
                .add(equation.region, equation.field, equation.solver, sums.solves, sums.iterations,
                     sums.limit_hits, sums.time_s, sums.mpi_s, sums.initial_residual,
                     sums.final_residual)
                .write_to(out);
        }
    }
}

void write_calls(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "call,calls,bytes,time_s," << wait_columns() << "\r\n";
    for (const auto& [name, sums] : calls_of(diagnosis.profile)) {
        const auto [is_traced, waits] = waits_of(diagnosis, &Waits::calls, name);
        add_waits(Row().add(name, sums.calls, sums.bytes, sums.time_s), is_traced, waits)
            .write_to(out);
    }
}

void write_peers(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "rank,peer,messages,bytes\r\n";
    for (const auto& [number, rank] : diagnosis.profile.ranks) {
        for (const auto& [peer, sent] : rank.peers) {
            Row().add(number, peer, sent.messages, sent.bytes).write_to(out);
        }
    }
}

void write_waits(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "kind,rank,call,scope,culprit,culprit_scope,time_s,estimated\r\n";
    const auto& waits = diagnosis.waits;
    if (!waits) {
        return;
    }
    for (const auto& state : waits->states) {
        Row()
            .add(name_of(state.kind), state.rank, state.call,
                 path_of(diagnosis.profile, state.scope), state.culprit,
                 path_of(diagnosis.profile, state.culprit_scope), state.time_s,
                 waits->coverage.estimated)
            .write_to(out);
    }
}

void write_findings(const Diagnosis& diagnosis, std::ostream& out, const Progress&) {
    out << "id,severity,gain_s,title,action,evidence,advice,basis,change_where,change_text\r\n";
    for (const auto& found : diagnosis.findings.found) {
        Row()
            .add(found.id, name_of(found.severity), found.gain_s, found.title, found.action,
                 found.evidence, found.advice, found.basis, found.change.where, found.change.text)
            .write_to(out);
    }
}

struct CsvFile {
    const char* file;
    void (*write)(const Diagnosis&, std::ostream&, const Progress&);
};

constexpr std::array<CsvFile, 9> tables{{{"ranks.csv", write_ranks},
                                         {"steps.csv", write_steps},
                                         {"rank_steps.csv", write_rank_steps},
                                         {"scopes.csv", write_scopes},
                                         {"equations.csv", write_equations},
                                         {"calls.csv", write_calls},
                                         {"peers.csv", write_peers},
                                         {"waits.csv", write_waits},
                                         {"findings.csv", write_findings}}};

}  // namespace

void reserve_csv(const std::filesystem::path& directory, NewFiles& files) {
    for (const auto& table : tables) {
        files.create(directory / table.file);
    }
}

void write_csv(const Diagnosis& diagnosis, const std::filesystem::path& directory,
               const Progress& progress) {
    for (const auto& table : tables) {
        fill_file(directory / table.file,
                  [&](std::ostream& out) { table.write(diagnosis, out, progress); });
    }
}

}  // namespace foamscope::analysis
