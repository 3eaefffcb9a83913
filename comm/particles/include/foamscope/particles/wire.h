// Turns particles into messages and back, by each of the methods.
//
// A set of particles travels as full messages and then one that is not full, which may be empty.
// So a usual set takes one message, and no count is sent ahead of it.
#pragma once

#include <foamscope/scope.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include "agreement.h"
#include "datatype.h"

namespace foamscope::particles::detail {

/// Halfway through an exchange there is no way back, and the partners would wait for ever.
template <typename Action>
void finish_or_abort(MPI_Comm comm, Action action) noexcept {
    try {
        action();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "foamscope::particles: cannot finish an exchange: %s\n", error.what());
        MPI_Abort(comm, 1);
    }
}

template <typename T>
class Wire {
public:
    Wire(MPI_Comm comm, const Options& options)
        : owned_comm_(private_copy_of(comm)),
          comm_(owned_comm_.get()),
          type_(datatype_.get()),
          terms_(agree({options, datatype_.layout(), sizeof(T), std::is_trivially_copyable_v<T>},
                       comm_)) {}

    /// Throws Error if it is gone.
    [[nodiscard]] MPI_Comm comm() const { return owned_comm_.get(); }
    [[nodiscard]] Method method() const { return terms_.method; }

    void send(const T* first, std::size_t count, int to, int tag) {
        for_each_message(count, [&](std::size_t at, std::size_t some) {
            const auto out = outgoing(first + at, some, scratch_);
            MPI_Send(out.data, out.count, out.type, to, tag, comm_);
        });
    }

    /// The particles must stay as they are until finish_sends().
    void start_send(const T* first, std::size_t count, int to, int tag) {
        for_each_message(count, [&](std::size_t at, std::size_t some) {
            if (packed_.size() == requests_.size()) {
                packed_.emplace_back();
            }
            const auto out = outgoing(first + at, some, packed_[requests_.size()]);
            MPI_Isend(out.data, out.count, out.type, to, tag, comm_, &requests_.emplace_back());
        });
    }

    void finish_sends() {
        if (!requests_.empty()) {
            MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
            requests_.clear();
        }
    }

    /// Puts one set in place of all but the first `kept` of `particles`. Returns who sent it.
    template <typename Vector>
    int receive(Vector& particles, std::size_t kept, int from, int tag) {
        for (std::size_t count = terms_.per_message; count == terms_.per_message; kept += count) {
            MPI_Status status;
            MPI_Probe(from, tag, comm_, &status);
            from = status.MPI_SOURCE;
            int length = 0;
            MPI_Get_count(&status, element_type(), &length);
            count = take_in(particles, kept, length, [&](void* data) {
                MPI_Recv(data, length, element_type(), from, tag, comm_, MPI_STATUS_IGNORE);
            });
        }
        return from;
    }

    template <typename Vector>
    void broadcast(Vector& particles, int root, bool is_root) {
        std::size_t at = 0;
        for (std::size_t count = terms_.per_message; count == terms_.per_message; at += count) {
            Message out{nullptr, 0, element_type()};
            if (is_root) {
                count = std::min(particles.size() - at, count);
                out = outgoing(particles.data() + at, count, scratch_);
            }
            MPI_Bcast(&out.count, 1, MPI_INT, root, comm_);
            const auto spread = [&](void* data) {
                MPI_Bcast(data, out.count, out.type, root, comm_);
            };
            if (is_root) {
                spread(const_cast<void*>(out.data));
            } else {
                count = take_in(particles, at, out.count, spread);
            }
        }
    }

private:
    struct Message {
        const void* data;
        int count;
        MPI_Datatype type;
    };

    [[nodiscard]] MPI_Datatype element_type() const {
        return method() == Method::bytes ? MPI_BYTE : method() == Method::pack ? MPI_PACKED : type_;
    }

    template <typename Visit>
    void for_each_message(std::size_t count, Visit visit) const {
        for (std::size_t at = 0; at <= count; at += terms_.per_message) {
            visit(at, std::min(count - at, terms_.per_message));
        }
    }

    // A packed message begins with its count, which its size need not tell.
    Message outgoing(const T* first, std::size_t count, std::vector<char>& buffer) const {
        if (terms_.is_compact && count > 0) {
            return gather(first, count, buffer);
        }
        if (method() != Method::pack || count == 0) {
            const auto length = method() == Method::bytes ? count * sizeof(T) : count;
            return {first, static_cast<int>(length), element_type()};
        }
        const auto particles = static_cast<int>(count);
        int head = 0;
        int body = 0;
        MPI_Pack_size(1, MPI_INT, comm_, &head);
        MPI_Pack_size(particles, type_, comm_, &body);
        make_room(buffer, head + body);
        int used = 0;
        MPI_Pack(&particles, 1, MPI_INT, buffer.data(), head + body, &used, comm_);
        MPI_Pack(first, particles, type_, buffer.data(), head + body, &used, comm_);
        return {buffer.data(), used, MPI_PACKED};
    }

    // Has `fetch` put a message of `length` elements somewhere, and returns its particles' number.
    template <typename Vector, typename Fetch>
    std::size_t take_in(Vector& particles, std::size_t kept, int length, Fetch fetch) {
        auto count = static_cast<std::size_t>(length);
        if (terms_.is_compact) {
            make_room(scratch_, length);
            fetch(scratch_.data());
            count /= datatype_.layout().described_bytes;
            particles.resize(kept + count);
            scatter(scratch_.data(), particles.data() + kept, count);
            return count;
        }
        if (method() == Method::pack && length > 0) {
            make_room(scratch_, length);
            fetch(scratch_.data());
            int used = 0;
            int packed = 0;
            MPI_Unpack(scratch_.data(), length, &used, &packed, 1, MPI_INT, comm_);
            count = static_cast<std::size_t>(packed);
            particles.resize(kept + count);
            MPI_Unpack(scratch_.data(), length, &used, &particles[kept], packed, type_, comm_);
        } else {
            count = method() == Method::bytes ? count / sizeof(T) : count;
            particles.resize(kept + count);
            fetch(particles.data() + kept);
        }
        if (count > 0 && datatype_.layout().has_other_members) {
            reset_other_members(particles.data() + kept, count);
        }
        return count;
    }

    Message gather(const T* first, std::size_t count, std::vector<char>& buffer) const {
        FOAMSCOPE_SCOPE("particle packing");
        const auto length = static_cast<int>(count * datatype_.layout().described_bytes);
        make_room(buffer, length);
        char* at = buffer.data();
        const auto put = [&at](const auto& scalar) {
            std::memcpy(std::exchange(at, at + sizeof scalar), &scalar, sizeof scalar);
        };
        std::for_each(first, first + count,
                      [&](const T& particle) { for_each_scalar(particle, put); });
        return {buffer.data(), length, MPI_BYTE};
    }

    static void scatter(const char* at, T* first, std::size_t count) {
        FOAMSCOPE_SCOPE("particle unpacking");
        const auto take = [&at](auto& scalar) {
            std::memcpy(&scalar, std::exchange(at, at + sizeof scalar), sizeof scalar);
        };
        for (T* particle = first; particle != first + count; ++particle) {
            *particle = T();
            for_each_scalar(*particle, take);
        }
    }

    static void make_room(std::vector<char>& buffer, int bytes) {
        buffer.resize(std::max(buffer.size(), static_cast<std::size_t>(bytes)));
    }

    // MPI leaves in them the values of the particle that was in this place before.
    static void reset_other_members(T* first, std::size_t count) {
        FOAMSCOPE_SCOPE("particle unpacking");
        for (T* particle = first; particle != first + count; ++particle) {
            auto fresh = T();
            copy_described(fresh, *particle);
            *particle = std::move(fresh);
        }
    }

    Datatype<T> datatype_;
    Owned<MPI_Comm> owned_comm_;
    MPI_Comm comm_;
    MPI_Datatype type_;
    Terms terms_;
    std::vector<MPI_Request> requests_;
    std::vector<std::vector<char>> packed_;  ///< One for each request.
    std::vector<char> scratch_;
};

}  // namespace foamscope::particles::detail
