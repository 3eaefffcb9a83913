// What must be remembered about an MPI request between the calls that make, start and finish it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include "comm/intercept/calls.h"
#include "comm/intercept/trace_log.h"

namespace foamscope::intercept {

struct Request {
    enum class Kind : std::uint8_t {
        none,
        receive,
        persistent_receive,
        persistent_send,
        traced,  ///< A send or collective, which only a trace needs to see finish.
    };

    std::uintptr_t handle = 0;
    std::uint64_t bytes = 0;  ///< As posted.
    Ticket ticket{};          ///< Its channel's kind is none until the sender and tag are known.
    /// For a receive from any source or with any tag: its communicator, or 0 once that is freed,
    /// and frees_on_other_threads() when it was made.
    std::uintptr_t comm = 0;
    std::uint64_t frees_before = 0;
    Kind kind = Kind::none;
    Call call{};           ///< The call that the arriving bytes are booked to.
    bool awaited = false;  ///< It is under way, and its end is of interest.

    [[nodiscard]] bool receives() const {
        return kind == Kind::receive || kind == Kind::persistent_receive;
    }
};

/// A fixed hash table with linear probing.
class RequestTable {
public:
    static constexpr std::size_t capacity = 4096;

    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] std::size_t size() const { return size_; }

    Request* find(std::uintptr_t handle) {
        auto& slot = slots_[locate(handle)];
        return slot.kind == Request::Kind::none ? nullptr : &slot;
    }

    /// A fresh request in place of any with the same handle; null if the table is full.
    Request* open(std::uintptr_t handle, Request::Kind kind) {
        auto& slot = slots_[locate(handle)];
        if (slot.kind == Request::Kind::none) {
            if (size_ == capacity) {
                return nullptr;
            }
            ++size_;
        }
        return new (&slot) Request{.handle = handle, .kind = kind};
    }

    /// The same for a copy of `request`.
    bool put(const Request& request) {
        auto* slot = open(request.handle, request.kind);
        if (slot != nullptr) {
            *slot = request;
        }
        return slot != nullptr;
    }

    /// Invalidates pointers from find().
    void erase(std::uintptr_t handle) {
        auto hole = locate(handle);
        if (slots_[hole].kind == Request::Kind::none) {
            return;
        }
        // Later entries move up into the hole unless that would put them before their home.
        for (auto at = (hole + 1) & mask; slots_[at].kind != Request::Kind::none;
             at = (at + 1) & mask) {
            if (((at - home(slots_[at].handle)) & mask) >= ((at - hole) & mask)) {
                slots_[hole] = slots_[at];
                hole = at;
            }
        }
        slots_[hole].kind = Request::Kind::none;
        --size_;
    }

    void forget_communicator(std::uintptr_t comm) {
        for (std::size_t at = 0, seen = 0; seen < size_; ++at) {
            seen += slots_[at].kind == Request::Kind::none ? 0U : 1U;
            if (slots_[at].comm == comm) {
                slots_[at].comm = 0;
            }
        }
    }

    void clear() {
        if (!empty()) {
            slots_.fill({});
            size_ = 0;
        }
    }

private:
    static constexpr std::size_t mask = 2 * capacity - 1;

    static std::size_t home(std::uintptr_t handle) {
        return (std::uint64_t{handle} * 0x9E3779B97F4A7C15U >> 40U) & mask;
    }

    [[nodiscard]] std::size_t locate(std::uintptr_t handle) const {
        auto at = home(handle);
        while (slots_[at].kind != Request::Kind::none && slots_[at].handle != handle) {
            at = (at + 1) & mask;
        }
        return at;
    }

    std::array<Request, mask + 1> slots_{};
    std::size_t size_ = 0;
};

/// Only the tally's owner touches it.
extern constinit RequestTable requests;

}  // namespace foamscope::intercept
