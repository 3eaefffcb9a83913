#include "comm/transport/engines/regions.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "kmod/foamscope.h"

namespace foamscope::transport {

class Regions::Region {
public:
    Region(int device, std::span<std::byte> buffer, Access access) : device_(device) {
        request_.address = address_of(buffer.data());
        request_.length = buffer.size();
        // No processor maps pages for writing alone.
        request_.rights = FOAMSCOPE_READ | (access == Access::write ? FOAMSCOPE_WRITE : 0);
    }
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;
    ~Region() {
        if (is_pinned_) {
            ioctl(device_, FOAMSCOPE_DESTROY, &request_.cookie);
        }
    }

    std::error_code pin() {
        is_pinned_ = ioctl(device_, FOAMSCOPE_REGISTER, &request_) == 0;
        return is_pinned_ ? std::error_code() : last_error();
    }

    [[nodiscard]] bool is_current() const {
        return ioctl(device_, FOAMSCOPE_CHECK, &request_.cookie) == 0;
    }

    [[nodiscard]] bool serves(std::span<std::byte> buffer, Access access) const {
        const auto address = address_of(buffer.data());
        return address >= request_.address &&
               address + buffer.size() <= request_.address + request_.length &&
               (access == Access::read || (request_.rights & FOAMSCOPE_WRITE) != 0);
    }

    [[nodiscard]] std::uint64_t size() const { return request_.length; }

    [[nodiscard]] Ticket ticket_to(std::span<std::byte> buffer) const {
        return {.address = address_of(buffer.data()),
                .region_address = request_.address,
                .cookie = {request_.cookie.word[0], request_.cookie.word[1]}};
    }

private:
    int device_;
    foamscope_register request_{};
    bool is_pinned_ = false;
};

struct Regions::Hold {
    explicit Hold(Regions& owner) : regions(owner) {}
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() {
        const std::lock_guard lock(regions.mutex_);
        region.reset();
        regions.drop_idle_beyond(max_idle_regions, max_idle_bytes);
    }

    Regions& regions;
    std::shared_ptr<Region> region;
};

Regions::Regions() : device_(open(FOAMSCOPE_DEVICE, O_RDWR | O_CLOEXEC)) {
    foamscope_info info{};
    if (device() < 0 || ioctl(device(), FOAMSCOPE_INFO, &info) != 0) {
        throw std::system_error(last_error(), FOAMSCOPE_DEVICE);
    }
    if (info.abi_version < FOAMSCOPE_ABI_VERSION) {
        throw std::system_error(make_error_code(std::errc::protocol_not_supported),
                                FOAMSCOPE_DEVICE);
    }
}

std::error_code Regions::expose(std::span<std::byte> buffer, Access access,
                                Exposure& exposure) noexcept try {
    const auto hold = std::make_shared<Hold>(*this);
    exposure.hold = hold;
    const std::lock_guard lock(mutex_);
    hold->region = find(buffer, access);
    exposure.is_reused = hold->region != nullptr;
    if (!hold->region) {
        if (const auto error = add(buffer, access)) {
            return error;
        }
        hold->region = kept_.front();
    }
    exposure.ticket = hold->region->ticket_to(buffer);
    return {};
} catch (const std::bad_alloc&) {
    return make_error_code(std::errc::not_enough_memory);
}

std::shared_ptr<Regions::Region> Regions::find(std::span<std::byte> buffer, Access access) {
    for (auto at = kept_.begin(); at != kept_.end();) {
        if (!(*at)->serves(buffer, access)) {
            ++at;
        } else if ((*at)->is_current()) {
            kept_.splice(kept_.begin(), kept_, at);
            return kept_.front();
        } else {
            at = kept_.erase(at);
        }
    }
    return nullptr;
}

std::error_code Regions::add(std::span<std::byte> buffer, Access access) {
    // Memory that the program has freed stays pinned until its region goes.
    kept_.remove_if([](const auto& region) { return !region->is_current(); });
    auto region = std::make_shared<Region>(device(), buffer, access);
    auto error = region->pin();
    if (error == std::errc::not_enough_memory || error == std::errc::no_space_on_device) {
        drop_idle_beyond(0, 0);
        error = region->pin();
    }
    if (!error) {
        kept_.push_front(std::move(region));
    }
    return error;
}

void Regions::drop_idle_beyond(std::size_t regions, std::uint64_t bytes) {
    std::size_t count = 0;
    std::uint64_t sum = 0;
    kept_.remove_if([&](const auto& region) {
        if (region.use_count() > 1) {
            return false;
        }
        if (count == regions || sum + region->size() > bytes) {
            return true;
        }
        ++count;
        sum += region->size();
        return false;
    });
}

}  // namespace foamscope::transport
