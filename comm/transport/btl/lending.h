// Lends the transport to vader, Open MPI's component for shared memory.
//
// Open MPI sends a large message's header through the BTL that will fetch the message, so a BTL
// of its own would need queues of its own, and small messages could overtake large ones. Instead
// vader keeps its queues, and its functions for registering and fetching are replaced.
#pragma once

#include "comm/transport/btl/opal.h"
#include "comm/transport/transport.h"

namespace foamscope::transport::btl {

/// Null unless vader is at work in this process.
mca_btl_base_module_t* find_vader();

/// Why vader cannot take the transport; or empty.
std::string obstacle_to_lending(const mca_btl_base_module_t* vader);

/// Before vader has been given its peers. All ranks of the host must do it, or none: the size of
/// vader's registration handles changes.
void lend(Transport& transport, mca_btl_base_module_t& vader);

/// When MPI ends. Vader may have gone already.
void end_lending();

}  // namespace foamscope::transport::btl
