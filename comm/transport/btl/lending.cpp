#include "comm/transport/btl/lending.h"

#include <cstring>
#include <new>

namespace foamscope::transport::btl {
namespace {

using Module = mca_btl_base_module_t;
using Endpoint = mca_btl_base_endpoint_t;
using Handle = mca_btl_base_registration_handle_t;

// Open MPI sends this to the receiver, in the message's header.
struct Notice {
    bool has_offer = false;
    Offer offer;
};
static_assert(sizeof(Notice) <= MCA_BTL_REG_HANDLE_MAX_SIZE);

struct Registration {
    Notice notice;
    std::shared_ptr<const void> hold;
};
static_assert(std::is_standard_layout_v<Registration>, "its address must be the notice's");

struct {
    Transport* transport = nullptr;
    mca_btl_base_module_add_procs_fn_t vaders_add_procs = nullptr;
    mca_btl_base_module_get_fn_t vaders_get = nullptr;
    bool vader_uses_cma = false;
    Notice vaders_own;
} lent;

Handle* handle_of(Notice& notice) { return reinterpret_cast<Handle*>(&notice); }

// Vader does not see a seccomp filter coming, and would complain of each message.
bool vader_can_get() {
    return lent.vaders_get != nullptr &&
           !(lent.vader_uses_cma && lent.transport->cma_is_forbidden());
}

Handle* register_memory(Module* /*vader*/, Endpoint* /*peer*/, void* base, std::size_t size,
                        std::uint32_t flags) {
    // Only a sender asks for just this right. Receive buffers and windows need nothing from us.
    if (flags != MCA_BTL_REG_FLAG_REMOTE_READ) {
        return handle_of(lent.vaders_own);
    }
    if (auto offered = lent.transport->offer({static_cast<std::byte*>(base), size})) {
        auto* registration = new (std::nothrow) Registration{{true, offered->offer}, offered->hold};
        if (registration != nullptr) {
            return handle_of(registration->notice);
        }
        lent.transport->withdraw(offered->offer);
    }
    // Without a handle, Open MPI copies the message through vader's queues.
    return vader_can_get() && !lent.transport->prefers_two_copies(size) ? handle_of(lent.vaders_own)
                                                                        : nullptr;
}

int deregister_memory(Module* /*vader*/, Handle* handle) {
    if (handle != handle_of(lent.vaders_own)) {
        const std::unique_ptr<Registration> registration(reinterpret_cast<Registration*>(handle));
        lent.transport->withdraw(registration->notice.offer);
    }
    return OPAL_SUCCESS;
}

int get(Module* vader, Endpoint* peer, void* local, std::uint64_t remote, Handle* local_handle,
        Handle* remote_handle, std::size_t size, int flags, int order,
        mca_btl_base_rdma_completion_fn_t done, void* context, void* data) {
    Notice notice;
    if (remote_handle != nullptr) {
        std::memcpy(static_cast<void*>(&notice), remote_handle, sizeof notice);
    }
    if (!notice.has_offer) {
        return lent.vaders_get == nullptr
                   ? OPAL_ERROR
                   : lent.vaders_get(vader, peer, local, remote, local_handle, remote_handle, size,
                                     flags, order, done, context, data);
    }
    const bool is_fetched = lent.transport->fetch(
        notice.offer, remote - notice.offer.source.address, {static_cast<std::byte*>(local), size});
    // On this error Open MPI has the sender send the message through vader's queues.
    done(vader, peer, local, local_handle, context, data, is_fetched ? OPAL_SUCCESS : OPAL_ERROR);
    return OPAL_SUCCESS;
}

int help_receivers() { return lent.transport->progress() ? 1 : 0; }

bool vader_is_set_to_cma() {
    const int index = mca_base_var_find("opal", "btl", "vader", "single_copy_mechanism");
    const int* mechanism = nullptr;
    constexpr int cma = 1;
    return mca_base_var_get_value(index, static_cast<const void*>(&mechanism), nullptr, nullptr) ==
               OPAL_SUCCESS &&
           mechanism != nullptr && *mechanism == cma;
}

// Vader settles on its functions when it meets its peers, and Open MPI copies its flags next.
int add_procs_then_replace(Module* vader, std::size_t count, opal_proc_t** procs,
                           Endpoint** endpoints, opal_bitmap_t* reachable) {
    vader->btl_add_procs = lent.vaders_add_procs;
    const int result = vader->btl_add_procs(vader, count, procs, endpoints, reachable);
    lent.vaders_get = vader->btl_get;
    lent.vader_uses_cma = vader_is_set_to_cma();
    // Open MPI cannot fall back once it has fetched a piece of a message. Vader's emulated get,
    // which lowers this limit, cuts its own pieces.
    vader->btl_get_limit = SIZE_MAX;
    // Or one-sided calls would take small blocks through a registered buffer.
    vader->btl_get_local_registration_threshold = SIZE_MAX;
    vader->btl_put_local_registration_threshold = SIZE_MAX;
    vader->btl_flags |= MCA_BTL_FLAGS_GET;
    vader->btl_get = get;
    vader->btl_register_mem = register_memory;
    vader->btl_deregister_mem = deregister_memory;
    vader->btl_registration_handle_size = sizeof(Notice);
    // Above this size Open MPI would have the sender put the message, piece by piece.
    vader->btl_min_rdma_pipeline_size = SIZE_MAX;
    opal_progress_register(help_receivers);
    return result;
}

}  // namespace

Module* find_vader() {
    auto* modules = &mca_btl_base_modules_initialized;
    for (auto* item = opal_list_get_first(modules); item != opal_list_get_end(modules);
         item = opal_list_get_next(item)) {
        const auto* selected = reinterpret_cast<mca_btl_base_selected_module_t*>(item);
        if (std::strcmp(selected->btl_component->btl_version.mca_component_name, "vader") == 0) {
            return selected->btl_module;
        }
    }
    return nullptr;
}

std::string obstacle_to_lending(const Module* vader) {
    if (vader == nullptr) {
        return "Open MPI's btl setting leaves out vader";
    }
    if (vader->btl_register_mem != nullptr) {
        return "Open MPI uses KNEM (try --mca btl_vader_single_copy_mechanism cma)";
    }
    return {};
}

void lend(Transport& transport, Module& vader) {
    lent.transport = &transport;
    lent.vaders_add_procs = std::exchange(vader.btl_add_procs, add_procs_then_replace);
}

void end_lending() {
    if (lent.transport != nullptr) {
        opal_progress_unregister(help_receivers);
    }
}

}  // namespace foamscope::transport::btl
