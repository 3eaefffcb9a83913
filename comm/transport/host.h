// The processes of a host: what each tells the others, and what they can use together.
#pragma once

#include <string>
#include <vector>

#include "comm/transport/board.h"

namespace foamscope::transport {

/// It is sent as bytes.
struct Card {
    BoardAddress board;
    std::uint64_t readable_address = 0;  ///< For a trial of cross-memory attach.
    std::uint64_t pid_namespace = 0;
    int module_error = 0;  ///< From opening the device.
};

/// 0 if it cannot be told.
std::uint64_t own_pid_namespace();

/// Why the kernel module cannot serve all of these processes; empty if it can.
std::string obstacle_to_module(const std::vector<Card>& cards);

/// The same for cross-memory attach, which is tried on the next process.
std::string obstacle_to_cma(Engine& cma, const std::vector<Card>& cards, std::size_t self);

}  // namespace foamscope::transport
