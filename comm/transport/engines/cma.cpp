#include "comm/transport/engines/cma.h"

#include <sys/uio.h>

#include "comm/transport/system.h"

namespace foamscope::transport {

std::error_code CmaEngine::expose(std::span<std::byte> buffer, Access /*access*/,
                                  Exposure& exposure) noexcept {
    static const pid_t pid = getpid();
    exposure = {};
    exposure.ticket = {.address = address_of(buffer.data()), .pid = pid};
    return {};
}

std::error_code CmaEngine::copy(const Ticket& ticket, std::size_t offset,
                                std::span<std::byte> local, Access access) noexcept {
    const auto call = access == Access::read ? process_vm_readv : process_vm_writev;
    // One call moves less than 2 GiB, and stops before a bad page without an error.
    while (!local.empty()) {
        const iovec here{local.data(), local.size()};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process
        const iovec there{reinterpret_cast<void*>(ticket.address + offset), local.size()};
        const auto moved = call(static_cast<pid_t>(ticket.pid), &here, 1, &there, 1, 0);
        if (moved <= 0) {
            return moved < 0 ? last_error() : make_error_code(std::errc::io_error);
        }
        offset += static_cast<std::size_t>(moved);
        local = local.subspan(static_cast<std::size_t>(moved));
    }
    return {};
}

}  // namespace foamscope::transport
