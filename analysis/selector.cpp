#include "analysis/selector.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foamscope::analysis {
namespace {

using format::Metric;
using format::RecordKind;

// Three steps of 0.1 end at 0.30000000000000004, which the log and the user call 0.3.
constexpr double time_tolerance = 1e-9;

bool is_near(const Range<double>& range, double time) {
    const auto slack = std::abs(time) * time_tolerance;
    return (!range.first || time + slack >= *range.first) &&
           (!range.last || time - slack <= *range.last);
}

template <typename T>
void widen(Range<T>& range, T value) {
    range = {std::min(range.first.value_or(value), value),
             std::max(range.last.value_or(value), value)};
}

bool is_sum(Metric metric) {
    return metric == Metric::wall_ns || metric == Metric::written_bytes ||
           (metric >= Metric::cpu_ns && metric != Metric::equation_initial_residual &&
            metric != Metric::equation_final_residual);
}

// `share` is below 1.
void scale(format::Records& records, std::uint32_t row, double share) {
    for (auto& [key, values] : records.columns) {
        if (is_sum(key.metric)) {
            values[row] =
                static_cast<std::uint64_t>(std::round(static_cast<double>(values[row]) * share));
        }
    }
}

}  // namespace

bool Selector::wants_step(const RecordView& view, std::uint32_t row) {
    const auto index = view.time_index(row);
    const auto time = view.time_value(row);
    widen(seen_.steps, index);
    widen(seen_.time, time);
    return selection_.steps.contains(index) && is_near(selection_.time, time);
}

double Selector::pick_interval(std::uint32_t row, double begin_s, double end_s, Picked& picked) {
    widen(seen_.time, end_s);
    const auto from = std::max(begin_s, selection_.time.first.value_or(begin_s));
    const auto to = std::min(end_s, selection_.time.last.value_or(end_s));
    if (!selection_.steps.is_everything() || !(from < to || selection_.time.is_everything())) {
        return 0;
    }
    picked.intervals.push_back({row, from, to});
    return end_s > begin_s ? (to - from) / (end_s - begin_s) : 1;
}

Picked Selector::pick(std::uint32_t rank, format::Records& records) {
    const RecordView view(records);
    auto& course = courses_[rank];
    Picked picked;
    for (std::uint32_t row = 0; row < records.count; ++row) {
        const auto record = records.first + row;
        if (only_ && !contains(*only_, record)) {
            continue;
        }
        const auto wall_ns = view.at(Metric::wall_ns, row);
        double share = 0;
        if (view.is(RecordKind::step, row)) {
            if (wants_step(view, row)) {
                picked.steps.add(row);
                share = 1;
            }
        } else if (view.is(RecordKind::interval, row)) {
            const auto begin_s = seconds(course.elapsed_ns);
            share = pick_interval(row, begin_s, seconds(course.elapsed_ns += wall_ns), picked);
        } else if (selection_.has_all_steps() && view.is(RecordKind::startup, row)) {
            picked.startup_s = seconds(wall_ns);
        } else if (selection_.has_all_steps()) {
            share = 1;
        }
        if (share <= 0) {
            continue;
        }
        has_picked_ = true;
        picked.rows.add(row);
        if (share < 1) {
            scale(records, row, share);
        }
        if (share >= 0.5 && !selection_.has_all_steps()) {
            insert(course.picked, record, 1);
        }
    }
    return picked;
}

bool Selector::has_picked(std::uint32_t rank, std::uint64_t record) const {
    if (selection_.has_all_steps()) {
        return record != 0;  // That one is start-up.
    }
    const auto course = courses_.find(rank);
    return course != courses_.end() && contains(course->second.picked, record);
}

std::optional<std::string> Selector::mismatch(std::uint32_t rank_count) const {
    if (has_picked_ || (selection_.has_all_steps() && selection_.ranks.is_everything())) {
        return std::nullopt;
    }
    if (selected_ranks(selection_, rank_count) == 0) {
        return rank_count == 1
                   ? "no rank is selected; the run has only rank 0"
                   : fmt::format("no rank is selected; the run has ranks 0 to {}", rank_count - 1);
    }
    if (seen_.steps.first) {
        return fmt::format(
            "no step is selected; the capture has steps {} to {}, at times {:g} to {:g}",
            *seen_.steps.first, seen_.steps.last.value_or(0), seen_.time.first.value_or(0),
            seen_.time.last.value_or(0));
    }
    if (seen_.time.last) {
        return fmt::format("{}; select a span of its wall time, which runs from 0 to {:g} s",
                           selection_.steps.is_everything() ? "no time is selected in this program"
                                                            : "this program has no time steps",
                           *seen_.time.last);
    }
    return selection_.ranks.is_everything()
               ? "nothing is selected; the capture has no steps"
               : "nothing is selected; the capture has no steps of these ranks";
}

}  // namespace foamscope::analysis
