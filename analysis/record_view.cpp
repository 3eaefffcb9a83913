#include "analysis/record_view.h"

#include <algorithm>
#include <bit>

namespace foamscope::analysis {
namespace {

using format::Metric;

void read_equation(Solves& solves, Metric metric, std::uint64_t value) {
    switch (metric) {
    case Metric::equation_iterations:
        solves.iterations = value;
        break;
    case Metric::equation_ns:
        solves.time_s = seconds(value);
        break;
    case Metric::equation_mpi_ns:
        solves.mpi_s = seconds(value);
        break;
    case Metric::equation_initial_residual:
        solves.initial_residual = format::unpack_residual(value);
        break;
    case Metric::equation_final_residual:
        solves.final_residual = format::unpack_residual(value);
        break;
    default:
        break;
    }
}

void read_cell(RecordView& view, const format::ColumnKey& key, std::uint64_t value) {
    auto& usage = view.usage;
    // Only steps have sizes; in other records their columns hold a filler.
    const auto size = view.is(format::RecordKind::step) ? std::optional(value) : std::nullopt;
    switch (key.metric) {
    case Metric::record_kind:
        view.kind = value;
        break;
    case Metric::wall_ns:
        usage.wall_s = seconds(value);
        break;
    case Metric::time_index:
        view.time_index = static_cast<std::int64_t>(value);
        break;
    case Metric::time_value:
        view.time_value = std::bit_cast<double>(value);
        break;
    case Metric::resident_bytes:
        usage.resident_bytes = value == 0 ? std::nullopt : std::optional(value);
        break;
    case Metric::written_bytes:
        usage.written_bytes = value;
        break;
    case Metric::cells:
        usage.cells = size;
        break;
    case Metric::processor_faces:
        usage.processor_faces = size;
        break;
    case Metric::parcels:
        usage.parcels = size;
        break;
    case Metric::scope_compute_ns:
        usage.time.compute_s += seconds(value);
        break;
    case Metric::scope_mpi_ns:
        usage.time.mpi_s += seconds(value);
        break;
    case Metric::scope_io_ns:
        usage.time.io_s += seconds(value);
        break;
    case Metric::equation_solves:
        if (value > 0) {
            view.equations[key.subject] = {
                .solves = value, .initial_residual = 0, .final_residual = 0};
        }
        break;
    default:
        if (const auto solved = view.equations.find(key.subject); solved != view.equations.end()) {
            read_equation(solved->second, key.metric, value);
        }
    }
}

}  // namespace

// Columns are in the order of their metrics, so the kind and the solves are known in time.
RecordView view_record(const format::Records& records, std::uint32_t index) {
    RecordView view;
    for (const auto& [key, values] : records.columns) {
        if (format::subject_of(key.metric) > format::Subject::equation) {
            break;
        }
        read_cell(view, key, values[index]);
    }
    return view;
}

void append(Usage& sum, const Usage& next) {
    sum.wall_s += next.wall_s;
    sum.time += next.time;
    sum.written_bytes += next.written_bytes;
    sum.resident_bytes = std::max(sum.resident_bytes, next.resident_bytes);
    for (const auto size : {&Usage::cells, &Usage::processor_faces, &Usage::parcels}) {
        sum.*size = next.*size ? next.*size : sum.*size;
    }
}

void append(Solves& sum, const Solves& next) {
    sum.solves += next.solves;
    sum.iterations += next.iterations;
    sum.time_s += next.time_s;
    sum.mpi_s += next.mpi_s;
    sum.initial_residual = sum.initial_residual ? sum.initial_residual : next.initial_residual;
    sum.final_residual = next.final_residual;
}

}  // namespace foamscope::analysis
