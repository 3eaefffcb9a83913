#include "analysis/series.h"

#include <algorithm>
#include <cmath>

namespace foamscope::analysis {
namespace {

using format::Metric;

// Slices double in length from here, and so come to be 1/4, 1/2, 1, 2 ... seconds.
constexpr double positions_per_s = 1024;

Grid::Cell cell_of(const RecordView& view, const RowSums& sums, std::uint32_t row) {
    return {sums.time(row),
            static_cast<double>(view.at(Metric::written_bytes, row)),
            static_cast<float>(view.at(Metric::cells, row)),
            static_cast<float>(view.at(Metric::parcels, row)),
            static_cast<float>(view.at(Metric::resident_bytes, row)),
            true};
}

void add_rank(StepSums& step, double wall_s, const Times& time) {
    ++step.ranks;
    step.wall_s = std::max(step.wall_s, wall_s);
    step.mean += time;
    step.busiest_s = std::max(step.busiest_s, wall_s - time.mpi_s);
}

void take_means(StepSums& step) {
    const double ranks = std::max(step.ranks, 1U);
    step.mean = step.mean / ranks;
    for (auto& time_s : step.phase_s) {
        time_s /= ranks;
    }
}

std::uint64_t whole(double bytes) {
    return static_cast<std::uint64_t>(std::min(std::round(bytes), 0x1p63));
}

}  // namespace

void StepSeries::add(const format::Origin& origin, const RecordView& view, const RowSums& sums,
                     const Rows& rows) {
    if (rows.runs().empty()) {
        return;
    }
    const auto first = view.records().first;
    const auto first_step = first + rows.runs().front().begin;
    origin_ = steps_.empty() ? first_step : origin_;
    grid_.cover(position_of(first_step), position_of(first + rows.runs().back().end - 1),
                origin.ranks);
    const auto cells = grid_.row(origin.rank);
    auto next = steps_.lower_bound(first_step);
    rows.for_each([&](std::uint32_t row) {
        const auto record = first + row;
        if (next == steps_.end() || next->first != record) {
            next = steps_.try_emplace(next, record);
        }
        auto& step = (next++)->second;
        if (step.ranks == 0) {
            step.record = record;
            step.index = view.time_index(row);
            step.time = view.time_value(row);
        }
        const auto cell = cell_of(view, sums, row);
        add_rank(step, seconds(view.at(Metric::wall_ns, row)), cell.time);
        for (std::size_t phase = 0; phase < format::phase_count; ++phase) {
            step.phase_s[phase] += seconds(sums.phase_ns[phase][row]);
        }
        step.iterations = std::max(step.iterations, sums.iterations[row]);
        step.cells += view.at(Metric::cells, row);
        step.parcels += view.at(Metric::parcels, row);
        step.resident_bytes += view.at(Metric::resident_bytes, row);
        step.written_bytes += view.at(Metric::written_bytes, row);
        cells[grid_.slot_of(grid_.column_of(position_of(record)))].append(cell);
    });
}

void StepSeries::move_to(Profile& profile) {
    std::vector<std::int64_t> columns;
    profile.series.reserve(steps_.size());
    for (auto& [record, step] : steps_) {
        const auto column = grid_.column_of(position_of(record));
        if (columns.empty() || columns.back() != column) {
            columns.push_back(column);
            profile.grid_columns.push_back({profile.series.size(), 0});
        }
        ++profile.grid_columns.back().count;
        take_means(step);
        profile.series.push_back(step);
    }
    grid_.copy_to(profile.ranks, columns);
}

void SliceSeries::add(const format::Origin& origin, const RecordView& view, const RowSums& sums,
                      std::span<const Interval> intervals) {
    for (const auto [row, begin_s, end_s] : intervals) {
        const auto begin = std::min(begin_s * positions_per_s, 0x1p52);
        const auto end = std::min(end_s * positions_per_s, 0x1p52);
        if (end <= begin) {
            continue;
        }
        end_s_ = std::max(end_s_, end_s);
        recorded_s_ += end_s - begin_s;
        ++records_;
        const auto first = static_cast<std::int64_t>(begin);
        const auto last = static_cast<std::int64_t>(std::ceil(end)) - 1;
        grid_.cover(first, last, origin.ranks);
        const auto cells = grid_.row(origin.rank);
        const auto width = static_cast<double>(grid_.width());
        for (auto column = grid_.column_of(first); column <= grid_.column_of(last); ++column) {
            const auto from = static_cast<double>(column) * width;
            const auto parts =
                (end - begin) / (std::min(end, from + width) - std::max(begin, from));
            auto part = cell_of(view, sums, row);
            part.time = part.time / parts;
            part.written_bytes /= parts;
            cells[grid_.slot_of(column)].append(part);
        }
    }
}

StepSums SliceSeries::sums_of(std::int64_t column) const {
    StepSums slice;
    slice.record = static_cast<std::uint64_t>(column);
    slice.index = column;
    slice.time =
        std::min(static_cast<double>((column + 1) * grid_.width()) / positions_per_s, end_s_);
    for (const auto& [rank, cells] : grid_.rows()) {
        if (const auto& cell = cells[grid_.slot_of(column)]; cell.is_used) {
            add_rank(slice, cell.time.total_s(), cell.time);
            slice.resident_bytes += whole(cell.resident_bytes);
            slice.written_bytes += whole(cell.written_bytes);
        }
    }
    slice.phase_s[static_cast<std::size_t>(format::ScopeKind::other)] = slice.mean.total_s();
    take_means(slice);
    return slice;
}

void SliceSeries::move_to(Profile& profile) {
    if (records_ == 0) {
        return;
    }
    // Slices much shorter than the records would show detail that was never measured.
    while (grid_.first_column() < grid_.last_column() &&
           2 * static_cast<double>(grid_.width()) / positions_per_s <= recorded_s_ / records_) {
        grid_.halve();
    }
    std::vector<std::int64_t> columns;
    for (auto column = grid_.first_column(); column <= grid_.last_column(); ++column) {
        if (const auto slice = sums_of(column); slice.ranks > 0) {
            columns.push_back(column);
            profile.grid_columns.push_back({profile.series.size(), 1});
            profile.series.push_back(slice);
        }
    }
    grid_.copy_to(profile.ranks, columns);
}

}  // namespace foamscope::analysis
