#include "analysis/record_view.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace foamscope::analysis {
namespace {

using format::Metric;

struct Field {
    Metric metric;
    std::optional<std::uint64_t> Usage::*member;
};

constexpr std::array<Field, 5> sizes{{{Metric::cells, &Usage::cells},
                                      {Metric::processor_faces, &Usage::processor_faces},
                                      {Metric::parcels, &Usage::parcels},
                                      {Metric::internal_faces, &Usage::internal_faces},
                                      {Metric::face_span, &Usage::face_span}}};

constexpr std::array<Field, 3> scheduler_counts{
    {{Metric::voluntary_switches, &Usage::voluntary_switches},
     {Metric::involuntary_switches, &Usage::involuntary_switches},
     {Metric::cpu_migrations, &Usage::cpu_migrations}}};

void add_to(std::vector<std::uint64_t>& sums, Values values) {
    std::transform(values.begin(), values.end(), sums.begin(), sums.begin(), std::plus());
}

template <typename T>
void add_to(std::optional<T>& sum, const std::optional<T>& next) {
    if (next) {
        sum = sum.value_or(0) + *next;
    }
}

}  // namespace

std::uint64_t Rows::total(Values values) const {
    std::uint64_t sum = 0;
    if (!values.empty()) {
        for (const auto [begin, end] : runs_) {
            sum = std::accumulate(values.begin() + begin, values.begin() + end, sum);
        }
    }
    return sum;
}

RecordView::RecordView(const format::Records& records) : records_(records) {
    for (const auto& [key, values] : records.columns) {
        if (format::subject_of(key.metric) != format::Subject::record) {
            break;
        }
        own_[static_cast<std::size_t>(key.metric)] = values;
    }
}

std::span<const format::Column> RecordView::columns(Metric metric) const {
    const auto& all = records_.columns;
    const auto begin = std::partition_point(
        all.begin(), all.end(), [&](const auto& column) { return column.key.metric < metric; });
    return {begin, std::partition_point(begin, all.end(), [&](const auto& column) {
                return column.key.metric == metric;
            })};
}

Values RecordView::column(Metric metric, std::uint32_t subject) const {
    const format::ColumnKey key{metric, subject};
    const auto& all = records_.columns;
    const auto found = std::partition_point(all.begin(), all.end(),
                                            [&](const auto& column) { return column.key < key; });
    return found != all.end() && found->key == key ? Values(found->values) : Values();
}

double RecordView::time_value(std::uint32_t row) const {
    const auto value = std::bit_cast<double>(at(Metric::time_value, row));
    return std::isfinite(value) ? value : 0;
}

Usage RecordView::usage(const Rows& rows) const {
    Usage usage;
    usage.wall_s = seconds(rows.total(column(Metric::wall_ns)));
    usage.written_bytes = rows.total(column(Metric::written_bytes));
    if (!column(Metric::cpu_ns).empty()) {
        usage.cpu_s = seconds(rows.total(column(Metric::cpu_ns)));
    }
    for (const auto [metric, member] : scheduler_counts) {
        if (!column(metric).empty()) {
            usage.*member = rows.total(column(metric));
        }
    }
    std::uint64_t peak = 0;
    std::optional<std::uint32_t> last_step;
    rows.for_each([&](std::uint32_t row) {
        peak = std::max(peak, at(Metric::resident_bytes, row));
        last_step = is(format::RecordKind::step, row) ? row : last_step;
    });
    usage.resident_bytes = peak == 0 ? std::nullopt : std::optional(peak);
    // Only steps have sizes; in other records their columns hold a filler.
    for (const auto [metric, member] : sizes) {
        if (last_step && !column(metric).empty()) {
            usage.*member = at(metric, *last_step);
        }
    }
    return usage;
}

Solves RecordView::solves(std::uint32_t equation, const Rows& rows) const {
    const auto column_of = [&](Metric metric) { return column(metric, equation); };
    const auto solved = column_of(Metric::equation_solves);
    Solves sum{.solves = rows.total(solved), .initial_residual = {}, .final_residual = {}};
    if (sum.solves == 0) {
        return sum;
    }
    sum.iterations = rows.total(column_of(Metric::equation_iterations));
    sum.limit_hits = rows.total(column_of(Metric::equation_limit_hits));
    sum.time_s = seconds(rows.total(column_of(Metric::equation_ns)));
    sum.mpi_s = seconds(rows.total(column_of(Metric::equation_mpi_ns)));

    auto first = records_.count;
    std::uint32_t last = 0;
    rows.for_each([&](std::uint32_t row) {
        if (solved[row] > 0) {
            first = std::min(first, row);
            last = row;
        }
    });
    const auto residual = [&](Metric metric, std::uint32_t row) {
        const auto values = column_of(metric);
        return format::unpack_residual(values.empty() ? 0 : values[row]);
    };
    sum.initial_residual = residual(Metric::equation_initial_residual, first);
    sum.final_residual = residual(Metric::equation_final_residual, last);
    return sum;
}

void RowSums::assign(const RecordView& view, std::span<const format::ScopeKind> phases) {
    const auto rows = view.records().count;
    for (auto& sums : phase_ns) {
        sums.assign(rows, 0);
    }
    for (const auto& [metric, sums] :
         {std::pair(Metric::scope_compute_ns, &compute_ns),
          std::pair(Metric::scope_mpi_ns, &mpi_ns), std::pair(Metric::scope_io_ns, &io_ns)}) {
        sums->assign(rows, 0);
        for (const auto& [key, values] : view.columns(metric)) {
            add_to(*sums, values);
            add_to(phase_ns[static_cast<std::size_t>(phases[key.subject])], values);
        }
    }
    iterations.assign(rows, 0);
    for (const auto& column : view.columns(Metric::equation_iterations)) {
        add_to(iterations, column.values);
    }
}

void append(Usage& sum, const Usage& next) {
    sum.wall_s += next.wall_s;
    sum.time += next.time;
    sum.written_bytes += next.written_bytes;
    sum.resident_bytes = std::max(sum.resident_bytes, next.resident_bytes);
    for (const auto [metric, size] : sizes) {
        sum.*size = next.*size ? next.*size : sum.*size;
    }
    add_to(sum.cpu_s, next.cpu_s);
    for (const auto [metric, count] : scheduler_counts) {
        add_to(sum.*count, next.*count);
    }
}

void append(Solves& sum, const Solves& next) {
    sum.solves += next.solves;
    sum.iterations += next.iterations;
    sum.limit_hits += next.limit_hits;
    sum.time_s += next.time_s;
    sum.mpi_s += next.mpi_s;
    sum.initial_residual = sum.initial_residual ? sum.initial_residual : next.initial_residual;
    sum.final_residual = next.final_residual ? next.final_residual : sum.final_residual;
}

}  // namespace foamscope::analysis
