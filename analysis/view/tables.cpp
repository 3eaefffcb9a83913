// The tables of a Run.
#include <algorithm>
#include <numeric>

#include "analysis/render/scope_waits.h"
#include "analysis/render/words.h"
#include "analysis/view/parts.h"

namespace foamscope::analysis::view {
namespace {

using format::Metric;

// The part of one of History's rows that a moment covers, other than the whole run.
template <typename Cell>
std::span<const Cell> covered(const std::vector<Cell>& row, Moment moment) {
    const auto first = moment.span == Span::step ? moment.step : 0;
    return std::span(row).subspan(first, moment.step + 1 - first);
}

// Means are over the ranks that have the moment, as in a report of those steps.
std::size_t ranks_at(const History& history, Moment moment) {
    return static_cast<std::size_t>(std::ranges::count_if(history.ranks, [&](const auto& rank) {
        return std::ranges::any_of(covered(rank.second, moment),
                                   [](const RankStep& step) { return step.is_recorded != 0; });
    }));
}

std::vector<ScopeSums> scopes_at(const History& history, const Profile& profile, Moment moment) {
    std::vector<ScopeSums> scopes;
    for (const auto& whole : profile.scopes) {
        const auto total = [&](Metric metric) -> std::uint64_t {
            const auto row = scopes.size() * History::scope_metrics +
                             static_cast<std::size_t>(metric) -
                             static_cast<std::size_t>(Metric::scope_entries);
            if (row >= history.scopes.size()) {
                return 0;
            }
            const auto values = covered(history.scopes[row], moment);
            return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
        };
        scopes.push_back(
            {whole.scope,
             {seconds(total(Metric::scope_compute_ns)), seconds(total(Metric::scope_mpi_ns)),
              seconds(total(Metric::scope_io_ns))},
             total(Metric::scope_entries),
             total(Metric::scope_mpi_calls)});
    }
    return scopes;
}

std::vector<EquationRow> equations_at(const History& history, Moment moment) {
    const auto ranks = static_cast<double>(std::max<std::size_t>(ranks_at(history, moment), 1));
    std::map<format::Equation, Solves> equations;
    for (const auto& [equation, row] : history.equations) {
        Solves sum;
        for (const auto& step : covered(row, moment)) {
            auto solves = step.of_lowest;
            if (moment.span == Span::cumulative) {
                solves.time_s = seconds(step.time_ns) / ranks;
                solves.mpi_s = seconds(step.mpi_ns) / ranks;
            }
            append(sum, solves);
        }
        if (sum.solves > 0) {
            equations[equation] = sum;
        }
    }
    return equations_of(equations);
}

// A path repeats the names above it, so a capture could make them far larger than itself.
std::string short_path(const std::string& above, const std::string& label) {
    constexpr std::size_t most = 400;
    const auto path = above.empty() ? label : above + " > " + label;
    return printable(path.size() > most ? "..." + path.substr(path.size() - most) : path);
}

StepSums sum_of(std::span<const StepSums> steps) {
    auto sum = steps.back();
    for (const auto& step : steps.first(steps.size() - 1)) {
        sum.wall_s += step.wall_s;
        sum.mean += step.mean;
        sum.busiest_s += step.busiest_s;
        sum.iterations += step.iterations;
        sum.written_bytes += step.written_bytes;
        sum.resident_bytes = std::max(sum.resident_bytes, step.resident_bytes);
        std::ranges::transform(sum.phase_s, step.phase_s, sum.phase_s.begin(), std::plus());
    }
    return sum;
}

std::string joined(const auto& items, std::string_view separator, auto text_of) {
    std::string text;
    for (std::string_view before; const auto& item : items) {
        text.append(std::exchange(before, separator)).append(text_of(item));
    }
    return text;
}

Table without_figures(Table table) {
    for (auto& column : table) {
        if (auto* reals = std::get_if<Reals>(&column.values)) {
            std::ranges::fill(*reals, not_measured);
        }
    }
    return table;
}

}  // namespace

Table Run::ranks(Moment moment) const {
    const bool is_recorded = parts_->has_figures(moment);
    moment = parts_->settled(moment);
    std::vector<RankFigures> rows(rank_count());
    if (moment.span == Span::whole_run) {
        for (std::uint32_t rank = 0; rank < rows.size(); ++rank) {
            rows[rank] = whole_run_of(rank, diagnosis());
        }
    } else {
        for (const auto& [rank, course] : parts_->courses) {
            rows[rank] =
                moment.span == Span::step ? course.at(moment.step) : course.up_to(moment.step);
        }
    }
    TableBuilder table(rows);
    const auto host_of = [&](const RankFigures& row) {
        return static_cast<std::size_t>(parts_->hosts.of_rank[table.index_of(row)]);
    };
    table.integers("rank", [&](const RankFigures& row) { return table.index_of(row); });
    table.integers("host", host_of);
    table.texts("host_name", [&](const RankFigures& row) { return hosts()[host_of(row)]; });
    table.reals("compute_s", &RankFigures::compute_s);
    table.reals("mpi_s", &RankFigures::mpi_s);
    table.reals("io_s", &RankFigures::io_s);
    table.reals("wait_s", &RankFigures::wait_s);
    table.reals("caused_s", &RankFigures::caused_s);
    table.reals("cost_per_cell_s", [](const RankFigures& row) {
        return row.cells > 0 ? row.compute_s / row.cells : not_measured;
    });
    table.reals("cells", &RankFigures::cells);
    table.reals("parcels", &RankFigures::parcels);
    table.reals("resident_bytes", &RankFigures::resident_bytes);
    return is_recorded ? std::move(table.columns) : without_figures(std::move(table.columns));
}

Table Run::scopes(Moment moment) const {
    const bool is_recorded = parts_->has_figures(moment);
    moment = parts_->has_steps() ? parts_->settled(moment) : Moment();
    const auto& profile = diagnosis().profile;
    const auto& waits = diagnosis().waits;
    const auto whole = scope_tree_of(profile);
    const auto waited = waits ? waits_of_rows(profile, *waits, whole) : std::vector<ScopeWaits>();

    auto rows = whole;
    if (moment.span != Span::whole_run) {
        std::vector<ScopeRow> now(profile.scopes.size());
        for (auto& row : scope_tree_of(scopes_at(parts_->history, profile, moment),
                                       ranks_at(parts_->history, moment))) {
            now[row.scope] = std::move(row);
        }
        for (auto& row : rows) {
            const auto& own = now[row.scope];
            row = {row.name, row.kind,      row.depth, row.parent, own.entries,
                   own.time, own.mpi_calls, own.self,  row.scope};
        }
    }
    Texts paths;
    for (const auto& row : rows) {
        paths.push_back(
            short_path(row.depth > 1 ? paths[row.parent] : "", scope_label(profile, row.scope)));
    }
    TableBuilder table(rows);
    table.texts("name", [](const ScopeRow& row) { return printable(row.name); });
    table.texts("path", [&](const ScopeRow& row) { return paths[table.index_of(row)]; });
    table.texts("kind", [](const ScopeRow& row) { return name_of(row.kind); });
    table.integers("depth", &ScopeRow::depth);
    table.integers("parent", [](const ScopeRow& row) {
        return row.depth == 0 ? -1 : static_cast<std::int64_t>(row.parent);
    });
    table.reals("time_s", [](const ScopeRow& row) { return row.time.total_s(); });
    table.reals("self_s", [](const ScopeRow& row) { return row.self.total_s(); });
    table.reals("compute_s", [](const ScopeRow& row) { return row.time.compute_s; });
    table.reals("mpi_s", [](const ScopeRow& row) { return row.time.mpi_s; });
    table.reals("io_s", [](const ScopeRow& row) { return row.time.io_s; });
    table.reals("wait_s", [&](const ScopeRow& row) {
        const auto index = table.index_of(row);
        const double all_s = whole[index].time.mpi_s;
        return waits ? waited[index].wait_s * (all_s > 0 ? row.time.mpi_s / all_s : 1)
                     : not_measured;
    });
    table.reals("entries", &ScopeRow::entries);
    table.reals("mpi_calls", &ScopeRow::mpi_calls);
    return is_recorded ? std::move(table.columns) : without_figures(std::move(table.columns));
}

Table Run::equations(Moment moment) const {
    const bool is_recorded = parts_->has_figures(moment);
    moment = parts_->has_steps() ? parts_->settled(moment) : Moment();
    auto rows = equations_of(diagnosis().profile);
    if (moment.span != Span::whole_run) {
        std::map<std::string, EquationRow> now;
        for (const auto& row : equations_at(parts_->history, moment)) {
            now[row.field] = row;
        }
        for (auto& row : rows) {
            const auto& own = now[row.field];
            row.solver = own.parts.empty() ? row.solver : own.solver;
            row.solves = own.solves;
        }
    }
    TableBuilder table(rows);
    table.texts("field", [](const EquationRow& row) { return printable(row.field); });
    table.texts("solver", [](const EquationRow& row) { return printable(row.solver); });
    table.reals("time_s", [](const EquationRow& row) { return row.solves.time_s; });
    table.reals("mpi_s", [](const EquationRow& row) { return row.solves.mpi_s; });
    table.reals("solves", [](const EquationRow& row) { return row.solves.solves; });
    table.reals("iterations", [](const EquationRow& row) { return row.solves.iterations; });
    table.reals("limit_hits", [](const EquationRow& row) { return row.solves.limit_hits; });
    table.reals("initial_residual",
                [](const EquationRow& row) { return real_of(row.solves.initial_residual); });
    table.reals("final_residual",
                [](const EquationRow& row) { return real_of(row.solves.final_residual); });
    return is_recorded ? std::move(table.columns) : without_figures(std::move(table.columns));
}

Table Run::steps() const {
    const auto& profile = diagnosis().profile;
    std::vector<StepSums> rows;
    for (const auto [first, count] : parts_->history.columns) {
        rows.push_back(sum_of(std::span(profile.series).subspan(first, count)));
    }
    // A sum that lacks a rank would look like a smaller mesh.
    const auto if_known = [&](std::uint64_t StepSums::*sum,
                              std::optional<std::uint64_t> Usage::*of_rank) {
        const bool is_measured = std::ranges::any_of(profile.ranks, [&](const auto& rank) {
            return (rank.second.usage.*of_rank).has_value();
        });
        const auto ranks = selected_ranks(profile.selection, profile.rank_count);
        return [=](const StepSums& row) {
            return is_measured && row.ranks == ranks ? static_cast<double>(row.*sum) : not_measured;
        };
    };
    TableBuilder table(rows);
    table.integers("index", &StepSums::index);
    table.reals("time", [&](const StepSums& row) { return times()[table.index_of(row)]; });
    table.integers("steps", [&](const StepSums& row) {
        return parts_->history.columns[table.index_of(row)].count;
    });
    table.integers("ranks", &StepSums::ranks);
    table.reals("wall_s", &StepSums::wall_s);
    table.reals("compute_s", [](const StepSums& row) { return row.mean.compute_s; });
    table.reals("mpi_s", [](const StepSums& row) { return row.mean.mpi_s; });
    table.reals("io_s", [](const StepSums& row) { return row.mean.io_s; });
    table.reals("wait_s", [&](const StepSums& row) {
        return parts_->waits->mean_wait_s(table.index_of(row));
    });
    table.reals("busiest_s", &StepSums::busiest_s);
    table.reals("iterations", [&](const StepSums& row) {
        return parts_->has_steps() ? static_cast<double>(row.iterations) : not_measured;
    });
    table.reals("cells", if_known(&StepSums::cells, &Usage::cells));
    table.reals("parcels", if_known(&StepSums::parcels, &Usage::parcels));
    table.reals("resident_bytes", if_known(&StepSums::resident_bytes, &Usage::resident_bytes));
    table.reals("written_bytes", &StepSums::written_bytes);
    for (std::size_t phase = 0; phase < format::phase_count; ++phase) {
        table.reals(std::string(phase_id(static_cast<format::ScopeKind>(phase))) + "_s",
                    [&](const StepSums& row) { return row.phase_s[phase]; });
    }
    return std::move(table.columns);
}

Table Run::findings() const {
    const auto text = [](std::string Finding::*member) {
        return [member](const Finding& finding) { return printable(finding.*member); };
    };
    TableBuilder table(diagnosis().findings.found);
    table.texts("id", text(&Finding::id));
    table.texts("severity", [](const Finding& finding) { return name_of(finding.severity); });
    table.reals("gain_s", &Finding::gain_s);
    table.texts("title", text(&Finding::title));
    table.texts("action", text(&Finding::action));
    table.texts("evidence", text(&Finding::evidence));
    table.texts("advice", text(&Finding::advice));
    table.texts("where", [](const Finding& finding) { return printable(finding.change.where); });
    table.texts("change", [](const Finding& finding) {
        return joined(lines_of(finding.change.text), "\n", printable);
    });
    table.texts("basis", text(&Finding::basis));
    table.texts("roles", [](const Finding& finding) {
        return joined(finding.roles, " ", [](Role role) { return name_of(role); });
    });
    table.texts("ranks", [](const Finding& finding) {
        return joined(finding.ranks, " ", [](std::uint32_t rank) { return std::to_string(rank); });
    });
    return std::move(table.columns);
}

}  // namespace foamscope::analysis::view
