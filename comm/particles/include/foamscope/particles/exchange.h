// Sends, broadcasts and migrates sets of particles of any size.
#pragma once

#include <mpi.h>

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "outboxes.h"
#include "wire.h"

namespace foamscope::particles {

/// What one rank's migrate() did.
struct Migration {
    std::size_t sent = 0;
    std::size_t received = 0;
};

/// In a particle that arrives, the members that are not described are as in `T()`.
///
/// Its messages cannot match any others, also of another Exchange. One thread at a time may use
/// it. It may outlive MPI_Finalize. A rank that runs out of memory while messages are under way
/// ends the job, as an error in MPI does.
template <typename T>
class Exchange {
    static_assert(std::is_move_assignable_v<T>, "a particle must be assignable");

public:
    static constexpr int max_tag = 32766;

    /// Collective. `neighbours` are the ranks that migrate() may send to; they need not name this
    /// one in return. Repeats, this rank and MPI_PROC_NULL are ignored. All ranks throw Error if
    /// one names a rank that does not exist, if they differ in description or method, or if raw
    /// bytes are asked for and not safe.
    explicit Exchange(MPI_Comm comm, const std::vector<int>& neighbours = {},
                      const Options& options = {})
        : wire_(comm, options) {
        MPI_Comm_rank(comm, &rank_);
        MPI_Comm_size(comm, &ranks_);
        neighbours_ = detail::meet(neighbours, rank_, ranks_, wire_.comm());
        outboxes_ = {neighbours_.destinations, rank_, ranks_};
    }

    /// The one in use: never `automatic`.
    [[nodiscard]] Method method() const { return wire_.method(); }

    /// Like MPI_Send, it may wait for the receiver. Throws Error, with nothing sent, for a bad rank
    /// or tag, and for this rank itself.
    void send(const T* first, std::size_t count, int to, int tag = 0) {
        check_partner(to, tag);
        if (to == rank_) {
            throw Error("send() to the own rank could wait for ever: use send_receive()");
        }
        detail::finish_or_abort(wire_.comm(), [&] { wire_.send(first, count, to, tag); });
    }

    template <typename Allocator>
    void send(const std::vector<T, Allocator>& particles, int to, int tag = 0) {
        send(particles.data(), particles.size(), to, tag);
    }

    /// Replaces `particles` by those of one send(), and returns the rank that sent them. `from`
    /// may be MPI_ANY_SOURCE, or MPI_PROC_NULL for none.
    template <typename Allocator>
    int receive(std::vector<T, Allocator>& particles, int from, int tag = 0) {
        check_partner(from == MPI_ANY_SOURCE ? rank_ : from, tag);
        detail::finish_or_abort(wire_.comm(),
                                [&] { from = wire_.receive(particles, 0, from, tag); });
        return from;
    }

    /// Both at once, so that a ring cannot deadlock. `out` and `in` may be the same vector.
    template <typename Allocator>
    int send_receive(const std::vector<T, Allocator>& out, int to, std::vector<T, Allocator>& in,
                     int from, int tag = 0) {
        check_partner(to, tag);
        check_partner(from == MPI_ANY_SOURCE ? rank_ : from, tag);
        detail::finish_or_abort(wire_.comm(), [&] {
            std::vector<T, Allocator> held(in.get_allocator());
            if (&out == &in) {
                held.swap(in);
            }
            const auto& leaving = &out == &in ? held : out;
            wire_.start_send(leaving.data(), leaving.size(), to, tag);
            from = wire_.receive(in, 0, from, tag);
            wire_.finish_sends();
        });
        return from;
    }

    /// Collective. Replaces the other ranks' `particles` by the root's, whose number only the root
    /// needs to know.
    template <typename Allocator>
    void broadcast(std::vector<T, Allocator>& particles, int root) {
        check_rank(root);
        detail::finish_or_abort(wire_.comm(),
                                [&] { wire_.broadcast(particles, root, root == rank_); });
    }

    /// Collective among neighbours. Moves each particle to the rank `destination(particle)`, which
    /// is asked once. Those that stay keep their order. Arrivals follow, by their sender's rank,
    /// and in the order that they had there.
    ///
    /// No mistake loses a particle or leaves a neighbour waiting. One that is bound for a rank
    /// that is no neighbour stays, and this rank throws Error after the exchange. If `destination`
    /// throws, that particle and the later ones stay, and it is thrown again after the exchange.
    template <typename Allocator, typename Destination>
    Migration migrate(std::vector<T, Allocator>& particles, Destination destination) {
        using Rank = std::decay_t<std::invoke_result_t<Destination&, const T&>>;
        static_assert(std::is_integral_v<Rank>, "the destination must be a rank");
        MPI_Comm comm = wire_.comm();
        const auto before = particles.size();
        std::exception_ptr failure;
        const auto staying =
            outboxes_.fill(particles.data(), before, std::move(destination), failure);
        // The first arrivals take the places of those that left, which saves constructing them.
        auto size = staying;
        detail::finish_or_abort(comm, [&] {
            outboxes_.for_each([&](const T* first, std::size_t count, int to) {
                wire_.start_send(first, count, to, migration_tag);
            });
            for (const int from : neighbours_.sources) {
                wire_.receive(particles, size, from, migration_tag);
                size = particles.size();
            }
            particles.erase(particles.begin() + static_cast<std::ptrdiff_t>(size), particles.end());
            wire_.finish_sends();
        });
        if (failure) {
            std::rethrow_exception(failure);
        }
        return {before - staying, size - staying};
    }

private:
    static constexpr int migration_tag = max_tag + 1;

    void check_rank(int rank) const {
        if (rank < 0 || rank >= ranks_) {
            throw Error("there is no rank " + std::to_string(rank) + " among " +
                        std::to_string(ranks_));
        }
    }

    void check_partner(int rank, int tag) const {
        check_rank(rank == MPI_PROC_NULL ? rank_ : rank);
        if (tag < 0 || tag > max_tag) {
            throw Error("the tag " + std::to_string(tag) + " is not from 0 to " +
                        std::to_string(max_tag));
        }
    }

    detail::Wire<T> wire_;
    int rank_ = 0;
    int ranks_ = 0;
    detail::Neighbours neighbours_;
    detail::Outboxes<T> outboxes_;
};

}  // namespace foamscope::particles
