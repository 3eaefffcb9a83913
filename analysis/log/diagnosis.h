// A log, in the form that the rules and the reports know.
#pragma once

#include "analysis/diagnosis.h"
#include "analysis/log/log.h"
#include "analysis/render/cost.h"

namespace foamscope::analysis::logs {

struct LogDiagnosis {
    Log log;
    /// It has the master as its one rank. `overview.time` is empty; the times of equations, and
    /// all others that a log does not hold, are 0 and must not be shown.
    Diagnosis diagnosis;
    std::optional<Cost> cost;  ///< Without MPI's part. Empty unless ranks and times are known.
};

LogDiagnosis diagnose_log(Log log, std::string path, const Selection& selection = {});

/// The mean of `count` steps from `first`, with the CPU time as `busiest_s`. Untimed steps count as
/// taking no time.
StepSums mean_step(const Log& log, std::size_t first, std::size_t count);

}  // namespace foamscope::analysis::logs
