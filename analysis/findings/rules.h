// The rules, each in the file of its name.
#pragma once

#include "analysis/calibration.h"
#include "analysis/findings/review.h"

namespace foamscope::analysis::rules {

void poor_placement(Review& review);
void oversubscribed(Review& review);
void slow_rank(Review& review);
void unbound_ranks(Review& review);
void load_imbalance(Review& review);
void halo_volume(Review& review);
void large_local_messages(Review& review);
void reduction_latency(Review& review);
void max_iterations_hit(Review& review);
void gamg_coarsest_level(Review& review);
void too_few_cells_per_rank(Review& review);
void linear_solver_cost(Review& review);
void mesh_ordering(Review& review);
void mesh_motion_cost(Review& review);
void write_cost(Review& review);
void memory_growth(Review& review);
void slowdown_over_time(Review& review);
void function_object_cost(Review& review);
void startup_cost(Review& review);
void memory_bandwidth(Review& review, const Calibration& machine);

/// The findings and the verdict, once the rules have been applied.
Findings conclude(Review& review);

/// True if the ranks have so few cells that even a sound network takes much of their time.
bool has_few_cells(const Review& review);

}  // namespace foamscope::analysis::rules
