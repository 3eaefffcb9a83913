// This process's regions in the kernel module, kept for reuse since pinning takes time.
#pragma once

#include <list>
#include <mutex>

#include "comm/transport/engines/engine.h"
#include "comm/transport/system.h"

namespace foamscope::transport {

/// It must outlive its exposures. Any thread may call it.
class Regions {
public:
    /// What is kept beside the regions in use.
    static constexpr std::size_t max_idle_regions = 64;
    static constexpr std::uint64_t max_idle_bytes = std::uint64_t{512} << 20U;

    /// Throws a std::system_error if the module is absent, forbidden or too old.
    Regions();

    [[nodiscard]] int device() const { return device_.number(); }

    /// A kept region serves only if the module says that the addresses still lead to its pages.
    std::error_code expose(std::span<std::byte> buffer, Access access, Exposure& exposure) noexcept;

private:
    class Region;
    struct Hold;
    using Kept = std::list<std::shared_ptr<Region>>;

    std::shared_ptr<Region> find(std::span<std::byte> buffer, Access access);
    std::error_code add(std::span<std::byte> buffer, Access access);
    void drop_idle_beyond(std::size_t regions, std::uint64_t bytes);

    Descriptor device_;
    std::mutex mutex_;
    Kept kept_;  ///< The last used comes first.
};

}  // namespace foamscope::transport
