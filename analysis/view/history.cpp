#include "analysis/view/history.h"

#include <algorithm>
#include <utility>

namespace foamscope::analysis::view {
namespace {

using format::Metric;

constexpr std::uint64_t most_bytes = (std::uint64_t{1} << 63U) - 1;

std::uint32_t size_at(Values values, std::uint32_t row) {
    return values.empty() ? RankStep::unknown
                          : static_cast<std::uint32_t>(
                                std::min<std::uint64_t>(values[row], RankStep::unknown - 1));
}

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(std::min(value, 0x1p62)); }

void append_to(std::uint64_t& sum, std::uint64_t next) { sum += next; }
void append_to(auto& sum, const auto& next) { sum.append(next); }

History history_of_slices(const Profile& profile) {
    History history;
    history.columns = profile.grid_columns;
    for (const auto& [number, rank] : profile.ranks) {
        auto& row = history.ranks[number];
        for (const auto& cell : rank.grid) {
            row.push_back({whole(1e9 * cell.compute_s), whole(1e9 * cell.mpi_s),
                           whole(1e9 * cell.io_s), whole(cell.resident_bytes) & most_bytes,
                           cell.compute_s + cell.mpi_s + cell.io_s > 0});
        }
    }
    return history;
}

}  // namespace

void RankStep::append(const RankStep& next) {
    compute_ns += next.compute_ns;
    mpi_ns += next.mpi_ns;
    io_ns += next.io_ns;
    resident_bytes = std::max<std::uint64_t>(resident_bytes, next.resident_bytes) & most_bytes;
    is_recorded |= next.is_recorded;
    cells = next.cells == unknown ? cells : next.cells;
    parcels = next.parcels == unknown ? parcels : next.parcels;
}

void EquationStep::append(const EquationStep& next) {
    time_ns += next.time_ns;
    mpi_ns += next.mpi_ns;
    if (next.lowest < lowest) {
        lowest = next.lowest;
        of_lowest = next.of_lowest;
    } else if (next.lowest == lowest) {
        analysis::append(of_lowest, next.of_lowest);
    }
}

// Record 0 is start-up, so the first column begins with record 1.
std::int64_t HistoryBuilder::key_of(std::uint64_t record) const {
    return (static_cast<std::int64_t>(record) - 1) >> shift_;
}

void HistoryBuilder::find_slots(const AddedSteps& steps) {
    const auto first = steps.view.records().first;
    moves_.clear();
    auto next = slots_.lower_bound(key_of(first));
    steps.rows.for_each([&](std::uint32_t row) {
        const auto key = key_of(first + row);
        while (next != slots_.end() && next->first < key) {
            ++next;
        }
        if (next == slots_.end() || next->first != key) {
            next = slots_.try_emplace(next, key, static_cast<std::uint32_t>(slots_.size()));
        }
        moves_.push_back({row, next->second});
    });
}

void HistoryBuilder::regroup(unsigned shift) {
    std::map<std::int64_t, std::uint32_t> merged;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> moves;
    for (const auto& [key, slot] : slots_) {
        const auto next = static_cast<std::uint32_t>(merged.size());
        moves.emplace_back(slot, merged.try_emplace(key >> (shift - shift_), next).first->second);
    }
    const bool stays =
        std::ranges::all_of(moves, [](auto move) { return move.first == move.second; });
    const auto move_row = [&]<typename Cell>(std::vector<Cell>& row) {
        if (stays) {
            row.resize(merged.size());
            return;
        }
        const auto old = std::exchange(row, std::vector<Cell>(merged.size()));
        for (const auto& [from, to] : moves) {
            if (from < old.size()) {
                append_to(row[to], old[from]);
            }
        }
    };
    for (auto& [rank, row] : history_.ranks) {
        move_row(row);
    }
    std::ranges::for_each(history_.scopes, move_row);
    for (auto& [equation, row] : history_.equations) {
        move_row(row);
    }
    slots_ = std::move(merged);
    shift_ = shift;
}

// Only those that the profile has, since its allowance has paid for their names.
void HistoryBuilder::find_equations(const AddedSteps& steps) {
    auto& known = history_.equations;
    equation_rows_.clear();
    for (const auto& column : steps.view.columns(Metric::equation_solves)) {
        const auto& equation = steps.view.records().tables.equations[column.key.subject];
        auto found = known.find(equation);
        if (found == known.end() && steps.rank.equations.contains(equation)) {
            found = known.try_emplace(equation).first;
        }
        equation_rows_.push_back(found == known.end() ? nullptr : &found->second);
    }
}

void HistoryBuilder::make_room(const AddedSteps& steps) {
    for (const std::size_t scope : steps.scope_numbers) {
        history_.scopes.resize(
            std::max(history_.scopes.size(), (scope + 1) * History::scope_metrics));
    }
    const auto subjects =
        1 + history_.scopes.size() / History::scope_metrics + 3 * history_.equations.size();
    // However wide they get, a step with record 0 has a column of its own.
    const auto most = std::max<std::size_t>(
        2, std::min({limits_.steps,
                     limits_.rank_steps / selected_ranks(selection_, steps.origin.ranks),
                     limits_.scope_steps / subjects}));
    find_slots(steps);
    if (slots_.size() <= most) {
        return;
    }
    const auto columns_after = [&](unsigned halvings) {
        std::size_t columns = 0;
        auto last = std::numeric_limits<std::int64_t>::min();
        for (const auto& [key, slot] : slots_) {
            columns += std::exchange(last, key >> halvings) == key >> halvings ? 0U : 1U;
        }
        return columns;
    };
    unsigned halvings = 1;
    while (columns_after(halvings) > most) {
        ++halvings;
    }
    regroup(shift_ + halvings);
    find_slots(steps);
}

void HistoryBuilder::add_rank(const AddedSteps& steps) {
    const auto& view = steps.view;
    auto& cells = history_.ranks[steps.origin.rank];
    cells.resize(slots_.size());
    for (const auto [row, slot] : moves_) {
        cells[slot].append(
            {steps.sums.compute_ns[row], steps.sums.mpi_ns[row], steps.sums.io_ns[row],
             view.at(Metric::resident_bytes, row) & most_bytes, 1,
             size_at(view.column(Metric::cells), row), size_at(view.column(Metric::parcels), row)});
    }
}

void HistoryBuilder::add_scopes(const AddedSteps& steps) {
    constexpr auto first = static_cast<std::size_t>(Metric::scope_entries);
    for (std::size_t metric = 0; metric < History::scope_metrics; ++metric) {
        for (const auto& [key, values] : steps.view.columns(static_cast<Metric>(first + metric))) {
            auto& sums =
                history_.scopes[steps.scope_numbers[key.subject] * History::scope_metrics + metric];
            sums.resize(slots_.size());
            for (const auto [row, slot] : moves_) {
                sums[slot] += values[row];
            }
        }
    }
}

void HistoryBuilder::add_equations(const AddedSteps& steps) {
    const auto& view = steps.view;
    const auto rank = steps.origin.rank;
    auto next_row = equation_rows_.begin();
    for (const auto& [key, solves] : view.columns(Metric::equation_solves)) {
        auto* const known = *next_row++;
        if (known == nullptr) {
            continue;
        }
        auto& cells = *known;
        cells.resize(slots_.size());
        const auto time_ns = view.column(Metric::equation_ns, key.subject);
        const auto mpi_ns = view.column(Metric::equation_mpi_ns, key.subject);
        for (const auto [row, slot] : moves_) {
            if (solves[row] == 0) {
                continue;
            }
            auto& cell = cells[slot];
            cell.time_ns += time_ns.empty() ? 0 : time_ns[row];
            cell.mpi_ns += mpi_ns.empty() ? 0 : mpi_ns[row];
            if (rank <= cell.lowest) {
                cell.append({view.solves(key.subject, Rows(row)), rank});
            }
        }
    }
}

void HistoryBuilder::add(const AddedSteps& steps) {
    find_equations(steps);
    make_room(steps);
    add_rank(steps);
    add_scopes(steps);
    add_equations(steps);
}

History HistoryBuilder::finish(const Profile& profile) && {
    if (slots_.empty()) {
        return history_of_slices(profile);
    }
    regroup(shift_);
    history_.columns.resize(slots_.size());
    for (auto index = profile.series.size(); index-- > 0;) {
        auto& column = history_.columns[slots_.at(key_of(profile.series[index].record))];
        column = {index, column.count + 1};
    }
    std::erase_if(history_.ranks,
                  [&](const auto& rank) { return !profile.ranks.contains(rank.first); });
    return std::move(history_);
}

}  // namespace foamscope::analysis::view
