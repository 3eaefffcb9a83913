// The run time that another placement of the ranks would save.
#pragma once

#include <string>

#include "analysis/diagnosis.h"
#include "analysis/placement/job.h"

namespace foamscope::analysis {

/// The traffic that a placement sends between hosts.
struct Crossing {
    double weight = 0;
    double share = 0;         ///< Of all traffic.
    double busiest_link = 0;  ///< The most weight times distance that any host has.
};

/// The machine's hosts must have names.
Crossing crossing_of(const mapping::Graph& traffic, const mapping::Machine& machine,
                     const mapping::Placement& placement);

struct Saving {
    /// An estimate, of wall time. It is 0 if transfer between hosts is not where the time goes,
    /// however many bytes cross, and negative if the placement is worse.
    double time_s = 0;
    /// What the run would gain if all messages stayed within hosts: more than any placement can.
    double between_hosts_s = 0;
    std::string basis;  ///< How time_s comes about, in sentences.
};

/// `placement` is on job.machine, and `job` is of the same capture.
Saving saving_of(const Diagnosis& diagnosis, const Job& job, const mapping::Placement& placement);

}  // namespace foamscope::analysis
