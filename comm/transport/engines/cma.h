// Cross-memory attach: process_vm_readv and process_vm_writev, which need no module.
#pragma once

#include "comm/transport/engines/engine.h"

namespace foamscope::transport {

class CmaEngine final : public Engine {
public:
    std::error_code expose(std::span<std::byte> buffer, Access access,
                           Exposure& exposure) noexcept override;
    std::error_code copy(const Ticket& ticket, std::size_t offset, std::span<std::byte> local,
                         Access access) noexcept override;
};

}  // namespace foamscope::transport
