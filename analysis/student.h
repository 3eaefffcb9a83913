#pragma once

namespace foamscope::analysis {

/// The value below which Student's t lies with `probability`, which must be from 0.5 to below 1.
/// `degrees` of freedom need not be whole; fewer than 1 count as 1.
double student_quantile(double probability, double degrees);

}  // namespace foamscope::analysis
