// Maps a peer's region through the kernel module, and copies in user space.
#pragma once

#include "comm/transport/engines/module_copy.h"

namespace foamscope::transport {

class ModuleMapEngine final : public Engine {
public:
    /// A view of a region that has gone holds only addresses. It never serves again, since no
    /// cookie comes twice.
    static constexpr std::size_t max_views = 256;

    explicit ModuleMapEngine(const std::shared_ptr<Regions>& regions)
        : device_(regions->device()), in_kernel_(regions) {}

    std::error_code expose(std::span<std::byte> buffer, Access access,
                           Exposure& exposure) noexcept override {
        return in_kernel_.expose(buffer, access, exposure);
    }
    std::error_code copy(const Ticket& ticket, std::size_t offset, std::span<std::byte> local,
                         Access access) noexcept override;

private:
    /// The whole pages of a region.
    struct View {
        decltype(Ticket::cookie) cookie{};
        Access access = Access::read;
        std::uint64_t begin = 0;  ///< From the region's first byte, as is the end.
        std::uint64_t end = 0;
        Mapped<std::byte> pages;
    };

    std::shared_ptr<const View> view_of(const Ticket& ticket, Access access);

    int device_;
    ModuleCopyEngine in_kernel_;
    std::mutex mutex_;
    std::list<std::shared_ptr<const View>> views_;  ///< The last used comes first.
};

}  // namespace foamscope::transport
