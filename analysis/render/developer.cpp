// Which equation, model or function is slow, and is it work or waiting?
#include "analysis/render/roles.h"
#include "analysis/render/tables.h"

namespace foamscope::analysis::render {

void write_for_developer(Report& report) {
    if (!add_opening(report)) {
        return;
    }
    add_time_split(report);
    add_findings(report, Role::developer);
    add_phases(report);
    add_clouds(report);
    add_packing(report);
    add_hotspots(report);
    add_equations(report);
    add_scopes(report);
    add_waits_by_scope(report);
    add_critical_path(report);
    add_counters(report);
    add_ruled_out(report, Role::developer);
    if (report.full) {
        add_solver_settings(report);
    }
}

}  // namespace foamscope::analysis::render
