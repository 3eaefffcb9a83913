#include "comm/transport/engines/module_copy.h"

#include <sys/ioctl.h>

#include "kmod/foamscope.h"

namespace foamscope::transport {

std::error_code ModuleCopyEngine::copy(const Ticket& ticket, std::size_t offset,
                                       std::span<std::byte> local, Access access) noexcept {
    if (local.empty()) {
        return {};
    }
    foamscope_copy request{};
    request.cookie = {{ticket.cookie[0], ticket.cookie[1]}};
    request.offset = ticket.address - ticket.region_address + offset;
    request.address = address_of(local.data());
    request.length = local.size();
    request.direction = access == Access::read ? FOAMSCOPE_READ : FOAMSCOPE_WRITE;
    return ioctl(regions_->device(), FOAMSCOPE_COPY, &request) == 0 ? std::error_code()
                                                                    : last_error();
}

}  // namespace foamscope::transport
