// The output for a launcher.
#pragma once

#include "cli/map/output.h"

namespace foamscope::cli::map {

class Launching {
public:
    /// Refuses a bad flag or file now, before the search. The arguments must outlive this.
    Launching(const Options& options, const Input& input, const Target& target);

    /// Empty if nothing was asked for and the machine is only a shape.
    [[nodiscard]] Output write(const mapping::Placement& placement, Notes& notes) const;

private:
    [[nodiscard]] mapping::Launch launch_of(const mapping::Placement& placement) const;

    const OutputOptions& options_;
    const Input& input_;
    const Target& target_;
    const mapping::Launcher* launcher_ = nullptr;
    std::string guess_;  ///< Why that launcher, if it may be the wrong one.
    std::string file_;
    bool names_file_ = false;
};

}  // namespace foamscope::cli::map
