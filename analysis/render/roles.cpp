#include "analysis/render/roles.h"

#include <fmt/core.h>

#include "analysis/render/report.h"
#include "analysis/render/words.h"

namespace foamscope::analysis {

document::Document report_for(Role role, const Diagnosis& diagnosis, bool full) {
    constexpr std::array writers{render::write_for_engineer, render::write_for_developer,
                                 render::write_for_hpc};
    render::Report report(diagnosis, full);
    writers.at(static_cast<std::size_t>(role))(report);
    return std::move(report.document);
}

void add_steps(document::Document& document, Role role, const Diagnosis& diagnosis) {
    const bool has_steps = diagnosis.overview.steps.has_value();
    const bool is_plain = role == Role::engineer;
    render::Report report(diagnosis, true);
    document::Table table{"rrrrrrr",
                          {has_steps ? "Step" : "Slice", "Time", is_plain ? "Took" : "Wall",
                           is_plain ? "Computing" : "Compute", is_plain ? "Waiting" : "MPI",
                           is_plain ? "Files" : "I/O", "Iterations"}};
    for (const auto& step : diagnosis.profile.series) {
        table.rows.push_back({std::to_string(step.index), fmt::format("{:.8g}", step.time),
                              duration(step.wall_s), duration(step.mean.compute_s),
                              duration(step.mean.mpi_s), duration(step.mean.io_s),
                              has_steps ? count(step.iterations) : render::unknown});
    }
    report.document = std::move(document);
    report.table(fmt::format("By {}{}", has_steps ? "step" : "slice of wall time",
                             is_plain ? "" : " (the slowest rank's wall time; the rest are means)"),
                 std::move(table));
    document = std::move(report.document);
}

}  // namespace foamscope::analysis
