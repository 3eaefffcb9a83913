// Whether a trial solved its equations as well as the baseline did. Both profiles need their steps.
#pragma once

#include "analysis/profile.h"

namespace foamscope::tune {

/// A steady case converges no worse if, over the last quarter of the steps, no field's initial
/// residual is higher than the baseline's by more than the first factor, nor the geometric mean of
/// all by more than the second.
inline constexpr double worst_residual_factor = 1.5;
inline constexpr double mean_residual_factor = 1.1;

/// "p", or "h in heater".
std::string in_region(const std::string& field, const std::string& region);

/// Why not, if a solve diverged, or stopped at maxIter where the baseline's did better.
std::optional<std::string> tolerance_fault(const analysis::Profile& trial,
                                           const analysis::Profile& baseline);

/// Why not, if a transient case's initial residuals end over three times the baseline's, and are
/// not small: its steps have begun to oscillate.
std::optional<std::string> stability_fault(const analysis::Profile& trial,
                                           const analysis::Profile& baseline);

std::optional<std::string> convergence_fault(const analysis::Profile& trial,
                                             const analysis::Profile& baseline);

}  // namespace foamscope::tune
