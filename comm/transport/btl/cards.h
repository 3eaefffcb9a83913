// Passes the cards between the ranks of a host, through Open MPI's exchange at its start.
#pragma once

#include "comm/transport/btl/opal.h"
#include "comm/transport/host.h"

namespace foamscope::transport::btl {

struct Neighbours {
    std::vector<Card> cards;  ///< In the order of the ranks.
    std::size_t self = 0;
};

bool publish(const Card& card);

/// Empty if a rank of this host has published none, or one of another version.
std::optional<Neighbours> collect_cards(std::span<opal_proc_t*> procs);

}  // namespace foamscope::transport::btl
