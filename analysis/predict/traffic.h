// How iterations and messages change with the mesh and the ranks.
#pragma once

#include "analysis/calibration.h"
#include "analysis/predict/sample.h"

namespace foamscope::analysis::predict {

/// In a run of this shape, over the sample's own steps.
double iterations_at(const Sample& sample, const SolverSample& solver, const Shape& shape);

/// Estimated from the iterations and, if the sample is parallel, scaled to what it counted.
Traffic traffic_at(const Sample& sample, const Shape& shape);

struct Transfer {
    double within_hosts_s = 0;
    double between_hosts_s = 0;

    [[nodiscard]] double total_s() const { return within_hosts_s + between_hosts_s; }
};

/// What that traffic takes, if none of it overlaps with computing.
Transfer transfer_at(const Sample& sample, const Shape& shape, const Link& within,
                     const Link& between);

}  // namespace foamscope::analysis::predict
