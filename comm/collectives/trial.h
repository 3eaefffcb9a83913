// How `auto` times a call.
#pragma once

#include "comm/collectives/communicator.h"
#include "comm/collectives/operations.h"

namespace foamscope::collectives {

/// A floating-point reduction is timed on buffers of our own, so a larger one is not timed.
inline constexpr std::size_t max_rehearsed_bytes = std::size_t{64} << 20U;

/// Collective. Serves and counts the call, and takes its class's trial a step further if all ranks
/// can afford that. After the last round, sets the communicator's choice. A reduction's type must
/// be predefined. Returns native's code; throws as run_on_tree does.
int serve_in_trial(Communicator& communicator, SizeClass size_class, const Operation& operation);

}  // namespace foamscope::collectives
