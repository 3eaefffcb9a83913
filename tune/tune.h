// Measures a case, searches for a faster setup, and confirms it. The case is only read.
#pragma once

#include "tune/result.h"

namespace foamscope::tune {

/// It ends by the deadline. It may move the subject's start back to the case's first time. Throws
/// std::runtime_error if the case does not run as it is, and Interrupted.
Result tune_case(Subject& subject, const Options& options, double deadline_s);

}  // namespace foamscope::tune
