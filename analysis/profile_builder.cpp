#include "analysis/profile_builder.h"

#include <fmt/format.h>

#include "analysis/record_view.h"
#include "format/bytes.h"

namespace foamscope::analysis {
namespace {

using format::Metric;
using format::RecordKind;

// A guess at what a container's node and its numbers take, beside the text.
constexpr std::uint64_t entry_overhead = 256;

std::uint64_t size_of(const format::Equation& equation) {
    return equation.region.size() + equation.field.size() + equation.solver.size() + entry_overhead;
}

void add_to_scope(ScopeSums& sums, Metric metric, std::uint64_t total) {
    switch (metric) {
    case Metric::scope_entries:
        sums.entries += total;
        break;
    case Metric::scope_compute_ns:
        sums.self.compute_s += seconds(total);
        break;
    case Metric::scope_mpi_ns:
        sums.self.mpi_s += seconds(total);
        break;
    case Metric::scope_io_ns:
        sums.self.io_s += seconds(total);
        break;
    case Metric::scope_mpi_calls:
        sums.mpi_calls += total;
        break;
    default:
        break;
    }
}

void add_to_call(CallSums& sums, const format::ColumnKey& key, std::uint64_t total) {
    switch (key.metric) {
    case Metric::call_count:
        sums.calls += total;
        break;
    case Metric::call_bytes:
        sums.bytes += total;
        break;
    case Metric::call_ns:
        sums.time_s += seconds(total);
        break;
    case Metric::call_sizes:
        sums.sizes[key.bucket] += total;
        break;
    default:
        break;
    }
}

}  // namespace

ProfileBuilder::ProfileBuilder(Detail detail, std::optional<std::uint64_t> run_id)
    : detail_(detail), run_id_(run_id) {
    if (detail.steps) {
        profile_.steps.emplace();
    }
}

void ProfileBuilder::keep(std::uint64_t bytes) {
    kept_bytes_ += bytes;
    if (kept_bytes_ > max_kept_bytes) {
        throw format::Malformed("its names and settings exceed the limit of 256 MiB");
    }
}

void ProfileBuilder::add(const format::Block& block) {
    run_id_ = run_id_.value_or(block.origin.run_id);
    if (block.origin.run_id != *run_id_) {
        ++foreign_blocks_;
        return;
    }
    if (profile_.rank_count != 0 && profile_.rank_count != block.origin.ranks) {
        throw format::Malformed("a block disagrees about the number of ranks");
    }
    profile_.rank_count = block.origin.ranks;
    if (block.kind == format::BlockKind::facts) {
        add(block.origin.rank, format::decode_facts(block.content));
    } else if (block.kind == format::BlockKind::records) {
        add(block.origin.rank, format::decode_records(block.content));
    }
}

void ProfileBuilder::add(std::uint32_t rank, format::Facts&& facts) {
    for (auto& [name, entries] : facts) {
        if (!detail_.topology) {
            entries.erase("topology_xml");
        }
        keep(entry_overhead);
        for (const auto& [key, value] : entries) {
            keep(key.size() + value.size() + entry_overhead);
        }
    }
    const bool seen_before = !profile_.ranks[rank].facts.empty();
    for (auto& [name, entries] : facts) {
        if (name == "run") {
            profile_.run = std::move(entries);
        } else if (name == "host") {
            const auto host = fact(entries, "name").value_or("");
            profile_.hosts[host] = std::move(entries);
        } else if (name == "solver" && !seen_before) {
            profile_.solvers.push_back(std::move(entries));
        } else if (name == "rank") {
            profile_.ranks[rank].facts = std::move(entries);
            coverage_.add_description(rank);
        } else if (name == "end") {
            coverage_.add_end(rank, entries);
        }
    }
}

// Ranks meet their scopes in different orders, so scopes are matched by their path.
std::vector<std::uint32_t> ProfileBuilder::merge_scopes(const std::vector<format::Scope>& scopes) {
    std::vector<std::uint32_t> numbers;
    for (auto scope : scopes) {
        if (numbers.empty()) {
            if (profile_.scopes.empty()) {
                profile_.scopes.push_back({scope, {}});
            }
            numbers.push_back(0);
            continue;
        }
        scope.parent = numbers[scope.parent];
        if (!scope_numbers_.contains(scope)) {
            keep(2 * scope.name.size() + entry_overhead);
            scope_numbers_[scope] = static_cast<std::uint32_t>(profile_.scopes.size());
            profile_.scopes.push_back({scope, {}});
        }
        numbers.push_back(scope_numbers_[scope]);
    }
    return numbers;
}

void ProfileBuilder::add_step(std::uint64_t number, std::uint32_t rank, Step step) {
    auto& merged = (*profile_.steps)[number];
    step.ranks.merge(merged.ranks);
    if (step.ranks.begin()->first == rank) {
        merged = std::move(step);
    } else {
        merged.ranks = std::move(step.ranks);
    }
}

void ProfileBuilder::add(std::uint32_t rank_number, const format::Records& records) {
    const auto& tables = records.tables;
    auto& rank = profile_.ranks[rank_number];
    const auto scope_numbers = merge_scopes(tables.scopes);
    for (const auto& equation : tables.equations) {
        keep(rank.equations.contains(equation) ? 0 : size_of(equation));
        rank.equations[equation];
    }
    for (const auto& call : tables.calls) {
        keep(profile_.calls.contains(call) ? 0 : call.size() + sizeof(CallSums));
        profile_.calls[call];
    }
    if (!coverage_.add_records(rank_number, records.first, records.count)) {
        ++repeated_blocks_;
        return;
    }

    add_columns(rank, records, scope_numbers, add_rows(rank_number, records));
}

std::vector<bool> ProfileBuilder::add_rows(std::uint32_t rank_number,
                                           const format::Records& records) {
    const auto& tables = records.tables;
    auto& rank = profile_.ranks[rank_number];
    std::vector<bool> counts(records.count);
    for (std::uint32_t index = 0; index < records.count; ++index) {
        if (only_ && !contains(*only_, records.first + index)) {
            continue;
        }
        const auto view = view_record(records, index);
        if (view.is(RecordKind::startup)) {
            rank.startup_s = view.usage.wall_s;
            continue;
        }
        counts[index] = true;
        append(rank.usage, view.usage);
        Step step{view.time_index, view.time_value, {}, {}};
        for (const auto& [equation, solves] : view.equations) {
            append(rank.equations[tables.equations[equation]], solves);
            if (detail_.steps) {
                step.equations[tables.equations[equation]] = solves;
            }
        }
        rank.steps += view.is(RecordKind::step) ? 1U : 0U;
        if (view.is(RecordKind::step) && detail_.steps) {
            step.ranks[rank_number] = view.usage;
            add_step(records.first + index, rank_number, std::move(step));
        }
    }
    return counts;
}

void ProfileBuilder::add_columns(Rank& rank, const format::Records& records,
                                 const std::vector<std::uint32_t>& scope_numbers,
                                 const std::vector<bool>& counts) {
    for (const auto& [key, values] : records.columns) {
        std::uint64_t total = 0;
        for (std::uint32_t index = 0; index < records.count; ++index) {
            total += counts[index] ? values[index] : 0;
        }
        const auto subject = format::subject_of(key.metric);
        if (subject == format::Subject::scope) {
            add_to_scope(profile_.scopes[scope_numbers[key.subject]], key.metric, total);
        } else if (subject == format::Subject::call) {
            add_to_call(profile_.calls[records.tables.calls[key.subject]], key, total);
        } else if (key.metric == Metric::peer_messages && total > 0) {
            rank.peers[key.subject].messages += total;
        } else if (key.metric == Metric::peer_bytes && total > 0) {
            rank.peers[key.subject].bytes += total;
        }
    }
}

Profile ProfileBuilder::finish() && {
    profile_.run_id = run_id_.value_or(0);
    std::erase_if(profile_.ranks, [](const auto& rank) { return rank.second.usage.wall_s == 0; });
    std::erase_if(profile_.calls, [](const auto& call) {
        return call.second.calls == 0 && call.second.bytes == 0;
    });
    for (auto& [number, rank] : profile_.ranks) {
        std::erase_if(rank.equations, [](const auto& entry) { return entry.second.solves == 0; });
        const auto before = number_fact(rank.facts, "before_monitor_ns");
        rank.startup_s = before && rank.startup_s
                             ? std::optional(seconds(*before) + *rank.startup_s)
                             : std::nullopt;
    }
    profile_.problems = coverage_.gaps(profile_.rank_count);
    profile_.complete = profile_.problems.empty() && profile_.rank_count > 0;
    if (const auto step = number_fact(profile_.run, "joined_after_step")) {
        profile_.problems.push_back(fmt::format("recording began mid-run, after step {}", *step));
    }
    if (coverage_.any_ended_as(format::end_reason::stopped)) {
        profile_.problems.emplace_back(
            "recording stopped before the end time: the function object was removed or made anew, "
            "or the solver left its loop");
    }
    if (foreign_blocks_ > 0) {
        profile_.problems.push_back(
            fmt::format("ignored {} blocks that belong to another run", foreign_blocks_));
    }
    if (repeated_blocks_ > 0) {
        profile_.problems.push_back(
            fmt::format("ignored {} blocks that repeat other blocks", repeated_blocks_));
    }
    return std::move(profile_);
}

}  // namespace foamscope::analysis
