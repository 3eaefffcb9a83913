// What a capture tells of a machine that the user describes in another way.
#pragma once

#include "analysis/placement/job.h"

namespace foamscope::cli::map {

/// Of a host whose layout is not known.
std::vector<mapping::Core> alike_cores(std::uint32_t count);

class RecordedHosts {
public:
    /// Knows no host.
    RecordedHosts() = default;
    /// The profile must outlive this.
    RecordedHosts(const analysis::Profile& profile, analysis::Job job);

    [[nodiscard]] const analysis::Job& job() const { return job_; }
    /// With the slots that the job had there, or null.
    [[nodiscard]] const mapping::Host* find(const std::string& name) const;
    /// Empty if the capture has no such host, or nothing on its cores.
    [[nodiscard]] std::vector<mapping::Core> all_cores(const std::string& name) const;

    /// Each rank on the host where it ran and, as far as the machine allows, on its core. Nothing
    /// if the machine lacks one of those hosts, or the room that the ranks had there.
    [[nodiscard]] std::optional<mapping::Placement> placement_on(
        const mapping::Machine& machine) const;

private:
    const analysis::Profile* profile_ = nullptr;
    analysis::Job job_;
    mapping::HostIndex index_;
};

}  // namespace foamscope::cli::map
