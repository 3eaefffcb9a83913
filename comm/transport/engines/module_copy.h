// The kernel module copies between a region and the caller's memory.
#pragma once

#include "comm/transport/engines/regions.h"

namespace foamscope::transport {

class ModuleCopyEngine final : public Engine {
public:
    explicit ModuleCopyEngine(std::shared_ptr<Regions> regions) : regions_(std::move(regions)) {}

    std::error_code expose(std::span<std::byte> buffer, Access access,
                           Exposure& exposure) noexcept override {
        return regions_->expose(buffer, access, exposure);
    }
    std::error_code copy(const Ticket& ticket, std::size_t offset, std::span<std::byte> local,
                         Access access) noexcept override;

private:
    std::shared_ptr<Regions> regions_;
};

}  // namespace foamscope::transport
