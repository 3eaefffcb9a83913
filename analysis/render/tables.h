// The sections of the experts' reports. Each adds nothing if it has nothing to show.
#pragma once

#include "analysis/render/report.h"

namespace foamscope::analysis::render {

// time_tables.cpp: work, waiting and transfer.
void add_time_split(Report& report);
void add_phases(Report& report);
void add_equations(Report& report);
void add_scopes(Report& report);
void add_clouds(Report& report);
void add_packing(Report& report);

// wait_tables.cpp: who waited for whom.
void add_waits_by_scope(Report& report);
void add_critical_path(Report& report);
void add_wait_states(Report& report);

// code_tables.cpp: samples and counters.
void add_hotspots(Report& report);
void add_counters(Report& report);

// backend_tables.cpp: what stood in for native MPI.
void add_collectives(Report& report);
void add_transport(Report& report);
void add_reorderings(Report& report);

// machine_tables.cpp
void add_hosts(Report& report);
void add_ranks(Report& report);

// message_tables.cpp
void add_calls(Report& report);
void add_traffic(Report& report);

}  // namespace foamscope::analysis::render
