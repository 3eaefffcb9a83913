// How `auto` times a call.
#pragma once

#include "comm/collectives/communicator.h"
#include "comm/collectives/operations.h"

namespace foamscope::collectives {

/// A reduction is timed on buffers of our own, so a larger one stays native.
inline constexpr std::size_t max_timed_reduction_bytes = std::size_t{64} << 20U;

/// Collective. Times the call on each candidate, and has `native` serve it. After the trial's last
/// round, sets the communicator's choice. It must have a group, and a reduction's type must be
/// predefined. Returns native's code; throws as run_on_tree does.
int run_trial_round(Communicator& communicator, SizeClass size_class, const Native& native,
                    const Operation& operation);

}  // namespace foamscope::collectives
