#include "analysis/record_sums.h"

#include <algorithm>
#include <utility>

namespace foamscope::analysis {
namespace {

using format::Metric;

// Far more than any processor counts at once.
constexpr std::uint32_t max_counters = 256;

std::uint64_t size_of(const format::Equation& equation) {
    return equation.region.size() + equation.field.size() + equation.solver.size() + entry_bytes;
}

void add_to_scope(ScopeSums& sums, Times& of_rank, Metric metric, std::uint64_t total) {
    const auto add_time = [&](double Times::*part) {
        sums.self.*part += seconds(total);
        of_rank.*part += seconds(total);
    };
    switch (metric) {
    case Metric::scope_entries:
        sums.entries += total;
        break;
    case Metric::scope_compute_ns:
        add_time(&Times::compute_s);
        break;
    case Metric::scope_mpi_ns:
        add_time(&Times::mpi_s);
        break;
    case Metric::scope_io_ns:
        add_time(&Times::io_s);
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
    case Metric::call_served:
    case Metric::call_served_ns:
        if (key.bucket < sums.served.size()) {
            const bool is_count = key.metric == Metric::call_served;
            sums.served[key.bucket].calls += is_count ? total : 0;
            sums.served[key.bucket].time_s += is_count ? 0 : seconds(total);
        }
        break;
    default:
        break;
    }
}

void add_to_engine(Rank& rank, const format::ColumnKey& key, std::uint64_t total) {
    if (key.subject < format::engine_names.size() && key.metric <= Metric::engine_helped_bytes) {
        auto& moved =
            (rank.transport ? *rank.transport : rank.transport.emplace()).moved[key.subject];
        (key.metric == Metric::engine_messages ? moved.messages
         : key.metric == Metric::engine_bytes  ? moved.bytes
                                               : moved.helped_bytes) += total;
    }
}

// A column of zeros is not stored, so only the facts tell 0 from "not measured".
void fill_zeros(Usage& usage, const format::Entries& facts) {
    if (fact(facts, "scheduler") == "yes") {
        usage.cpu_s = usage.cpu_s.value_or(0);
        usage.voluntary_switches = usage.voluntary_switches.value_or(0);
        usage.involuntary_switches = usage.involuntary_switches.value_or(0);
    }
    if (fact(facts, "migrations") == "yes") {
        usage.cpu_migrations = usage.cpu_migrations.value_or(0);
    }
}

std::vector<std::string> counter_names(const format::Entries& facts) {
    const auto list = fact(facts, "counters").value_or("");
    std::vector<std::string> names;
    for (std::size_t begin = 0; begin < list.size() && names.size() < max_counters;) {
        const auto end = std::min(list.find(',', begin), list.size());
        names.push_back(list.substr(begin, end - begin));
        begin = end + 1;
    }
    return names;
}

}  // namespace

// Ranks meet their scopes in different orders, so scopes are matched by their path.
void RecordSums::merge_scopes(const std::vector<format::Scope>& scopes) {
    scope_numbers_.clear();
    phases_.clear();
    scopes_needed_ = 0;
    for (auto scope : scopes) {
        if (scope_numbers_.empty()) {
            if (profile_.scopes.empty()) {
                profile_.scopes.push_back({scope, {}});
            }
            phases_.push_back(format::ScopeKind::other);
            scope_numbers_.push_back(0);
        } else {
            phases_.push_back(format::phase_of(scope.kind, phases_[scope.parent]));
            scope.parent = scope_numbers_[scope.parent];
            if (!known_scopes_.contains(scope)) {
                allowance_.spend(2 * scope.name.size() + entry_bytes);
                known_scopes_[scope] = static_cast<std::uint32_t>(profile_.scopes.size());
                profile_.scopes.push_back({scope, {}});
            }
            scope_numbers_.push_back(known_scopes_[scope]);
        }
        scopes_needed_ = std::max<std::size_t>(scopes_needed_, scope_numbers_.back() + 1);
    }
}

void RecordSums::use_tables(std::uint32_t rank, const format::Tables& tables) {
    allowance_.spend(0);
    if (tables != tables_ || !are_tables_merged_) {
        are_tables_merged_ = false;
        tables_ = tables;
        merge_scopes(tables.scopes);
        calls_.clear();
        for (const auto& call : tables.calls) {
            allowance_.spend(profile_.calls.contains(call) ? 0 : call.size() + sizeof(CallSums));
            calls_.push_back(&profile_.calls[call]);
        }
        are_tables_merged_ = true;
    }
    auto& longest = profile_.traced_ranks[rank].scope_numbers;
    if (scope_numbers_.size() > longest.size()) {
        allowance_.spend((scope_numbers_.size() - longest.size()) * sizeof(longest[0]));
        longest = scope_numbers_;
    }
}

void RecordSums::add(const format::Origin& origin, const format::Records& records,
                     const Picked& picked) {
    auto& rank = profile_.ranks[origin.rank];
    rank.startup_s = picked.startup_s ? picked.startup_s : rank.startup_s;
    if (picked.rows.runs().empty()) {
        return;
    }
    const RecordView view(records);
    row_sums_.assign(view, phases_);
    auto usage = view.usage(picked.rows);
    usage.time = row_sums_.time(picked.rows);
    append(rank.usage, usage);
    add_equations(rank, view, picked.rows);

    auto& counters = counters_[origin.rank];
    const auto bytes_in_use = [&] {
        return rank.scopes.size() * sizeof(Times) +
               (rank.peers.size() / 4 + counters.size() + steps_.size()) * entry_bytes;
    };
    const auto bytes_before = bytes_in_use();
    rank.scopes.resize(std::max(rank.scopes.size(), scopes_needed_));
    for (const auto& [key, values] : records.columns) {
        add_column(rank, counters, key, picked.rows.total(values));
    }
    steps_.add(origin, view, row_sums_, picked.steps);
    slices_.add(origin, view, row_sums_, picked.intervals);
    allowance_.note(bytes_in_use() - bytes_before);
    if (on_steps_ && !picked.steps.runs().empty()) {
        on_steps_({origin, rank, view, row_sums_, picked.steps, scope_numbers_});
    }

    picked.steps.for_each([&](std::uint32_t row) {
        ++rank.steps;
        if (profile_.steps) {
            add_step(origin.rank, view, row);
        }
    });
}

void RecordSums::add_equations(Rank& rank, const RecordView& view, const Rows& rows) {
    for (const auto& column : view.columns(Metric::equation_solves)) {
        if (const auto solves = view.solves(column.key.subject, rows); solves.solves > 0) {
            const auto& equation = tables_.equations[column.key.subject];
            const auto [sum, is_new] = rank.equations.try_emplace(equation);
            allowance_.note(is_new ? size_of(equation) : 0);
            append(sum->second, solves);
        }
    }
}

void RecordSums::add_column(Rank& rank, Counters& counters, const format::ColumnKey& key,
                            std::uint64_t total) {
    const auto subject = format::subject_of(key.metric);
    if (total == 0) {
        return;
    }
    if (subject == format::Subject::scope) {
        const auto scope = scope_numbers_[key.subject];
        add_to_scope(profile_.scopes[scope], rank.scopes[scope], key.metric, total);
    } else if (subject == format::Subject::call) {
        add_to_call(*calls_[key.subject], key, total);
    } else if (subject == format::Subject::engine) {
        add_to_engine(rank, key, total);
    } else if (key.metric == Metric::peer_messages) {
        rank.peers[key.subject].messages += total;
    } else if (key.metric == Metric::peer_bytes) {
        rank.peers[key.subject].bytes += total;
    } else if (key.metric == Metric::phase_counter && key.subject < format::phase_count) {
        counters[key.bucket][key.subject] += total;
    }
}

void RecordSums::add_step(std::uint32_t rank, const RecordView& view, std::uint32_t row) {
    // A name is stored once in a block and copied for each step, so it can outgrow the block.
    if (!profile_.steps || allowance_.is_spent()) {
        return;
    }
    const Rows rows(row);
    auto& step = (*profile_.steps)[view.records().first + row];
    auto& usage = step.ranks[rank] = view.usage(rows);
    usage.time = row_sums_.time(row);
    allowance_.note(entry_bytes);
    if (step.ranks.begin()->first != rank) {
        return;
    }
    step.index = view.time_index(row);
    step.time = view.time_value(row);
    std::uint64_t bytes = 0;
    for (const auto& [equation, solves] : std::exchange(step.equations, {})) {
        bytes += size_of(equation);
    }
    for (const auto& [key, values] : view.columns(Metric::equation_solves)) {
        if (values[row] > 0) {
            const auto& equation = tables_.equations[key.subject];
            step.equations[equation] = view.solves(key.subject, rows);
            allowance_.note(size_of(equation));
        }
    }
    allowance_.give_back(bytes);
}

void RecordSums::finish_copy(Profile& copy) const {
    RecordSums sums(copy, allowance_, {});
    sums.counters_ = counters_;
    sums.steps_ = steps_;
    sums.slices_ = slices_;
    sums.finish();
}

void RecordSums::finish() {
    if (profile_.steps) {
        for (auto& [record, step] : *profile_.steps) {
            for (auto& [rank, usage] : step.ranks) {
                fill_zeros(usage, profile_.ranks[rank].facts);
            }
        }
    }
    std::erase_if(profile_.ranks, [](const auto& rank) { return rank.second.usage.wall_s == 0; });
    std::erase_if(profile_.calls, [](const auto& call) {
        return call.second.calls == 0 && call.second.bytes == 0;
    });
    for (auto& [number, rank] : profile_.ranks) {
        const auto before = number_fact(rank.facts, "before_monitor_ns");
        rank.startup_s = before && rank.startup_s
                             ? std::optional(seconds(*before) + *rank.startup_s)
                             : std::nullopt;
        fill_zeros(rank.usage, rank.facts);
        const auto names = counter_names(rank.facts);
        for (std::uint32_t index = 0; index < names.size(); ++index) {
            rank.counters[names[index]] = counters_[number][index];
        }
        counters_.erase(number);
    }
    if (steps_.size() > 0) {
        steps_.move_to(profile_);
    } else {
        slices_.move_to(profile_);
    }
}

}  // namespace foamscope::analysis
