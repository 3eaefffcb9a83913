// The output that needs no launcher's help: a new case, with its subdomains numbered to fit.
#pragma once

#include "cli/map/output.h"
#include "mapping/renumber/case.h"

namespace foamscope::cli::map {

class Renumbering {
public:
    /// Refuses a case or a folder that will not do now, before the search. The arguments must
    /// outlive this.
    Renumbering(const Options& options, const Input& input, const Target& target);

    /// The placement must use the present one's slots.
    [[nodiscard]] Output write(const mapping::Placement& placement, Notes& notes) const;

private:
    const Options& options_;
    const Input& input_;
    const Target& target_;
    mapping::DecomposedCase case_;
};

}  // namespace foamscope::cli::map
