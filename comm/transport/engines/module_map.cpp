#include "comm/transport/engines/module_map.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstring>

#include "kmod/foamscope.h"

namespace foamscope::transport {

// Null if it fails, and errno says why.
std::shared_ptr<const ModuleMapEngine::View> ModuleMapEngine::view_of(const Ticket& ticket,
                                                                      Access access) {
    const std::lock_guard lock(mutex_);
    const auto known = std::ranges::find_if(views_, [&](const auto& view) {
        return view->cookie == ticket.cookie && (view->access == access || access == Access::read);
    });
    if (known != views_.end()) {
        views_.splice(views_.begin(), views_, known);
        return views_.front();
    }

    const bool writes = access == Access::write;
    foamscope_attach request{};
    request.cookie = {{ticket.cookie[0], ticket.cookie[1]}};
    request.rights = FOAMSCOPE_READ | (writes ? FOAMSCOPE_WRITE : 0);
    const Descriptor file(ioctl(device_, FOAMSCOPE_ATTACH, &request));
    View view{ticket.cookie, access, 0, 0, nullptr};
    if (file.number() >= 0) {
        view.begin = request.offset;
        view.end = request.offset + request.length;
        view.pages =
            map_shared<std::byte>(file, request.length, PROT_READ | (writes ? PROT_WRITE : 0));
    }
    const bool has_no_whole_page = file.number() < 0 && errno == EINVAL;
    if (!view.pages && !has_no_whole_page) {
        return nullptr;
    }
    if (views_.size() == max_views) {
        views_.pop_back();
    }
    return views_.emplace_front(std::make_shared<const View>(std::move(view)));
}

std::error_code ModuleMapEngine::copy(const Ticket& ticket, std::size_t offset,
                                      std::span<std::byte> local, Access access) noexcept {
    std::shared_ptr<const View> view;
    try {
        view = view_of(ticket, access);
    } catch (const std::bad_alloc&) {
        errno = ENOMEM;
    }
    if (!view) {
        return last_error();
    }
    const std::uint64_t begin = ticket.address - ticket.region_address + offset;
    const std::uint64_t end = begin + local.size();
    const auto head = std::clamp(view->begin, begin, end) - begin;
    const auto tail = std::clamp(view->end, begin + head, end) - begin;
    if (head < tail) {
        std::byte* there = view->pages.get() + (begin + head - view->begin);
        std::byte* here = local.data() + head;
        const bool reads = access == Access::read;
        std::memcpy(reads ? here : there, reads ? there : here, tail - head);
    }
    // The pages at the region's ends hold other data too, so the module does not map them.
    const auto error = in_kernel_.copy(ticket, offset, local.first(head), access);
    return error ? error : in_kernel_.copy(ticket, offset + tail, local.subspan(tail), access);
}

}  // namespace foamscope::transport
