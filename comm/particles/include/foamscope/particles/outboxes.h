// Sorts out the particles that leave a rank.
#pragma once

#include <foamscope/scope.h>

#include <exception>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "error.h"

namespace foamscope::particles::detail {

template <typename T>
class Outboxes {
public:
    Outboxes() = default;

    Outboxes(const std::vector<int>& destinations, int own_rank, int ranks)
        : own_rank_(static_cast<std::size_t>(own_rank)), cursors_(static_cast<std::size_t>(ranks)) {
        for (const int rank : destinations) {
            boxes_.push_back({static_cast<std::size_t>(rank), {}});
        }
    }

    /// Calls `visit(first, count, rank)` for each destination.
    template <typename Visit>
    void for_each(Visit visit) const {
        for (const auto& box : boxes_) {
            visit(box.places.data(), count_in(box), static_cast<int>(box.rank));
        }
    }

    /// Moves the particles that leave into the emptied boxes, and the others to the front. Returns
    /// how many stay. Whatever goes wrong is put in `failure`, and makes more of them stay.
    template <typename Destination>
    [[gnu::noinline]] std::size_t fill(T* first, std::size_t count, Destination destination,
                                       std::exception_ptr& failure) {
        FOAMSCOPE_SCOPE("particle packing");
        for (auto& box : boxes_) {
            cursors_[box.rank].next = box.places.data();
        }
        strays_ = 0;
        // In locals, because the compiler must assume that storing a particle changes members.
        const auto own = own_rank_;
        auto ask = std::move(destination);
        auto open_rank = own;
        Cursor open;
        T* const end = first + count;
        T* next = first;
        T* kept = first;
        try {
            for (; next != end; ++next) {
                const auto rank = static_cast<std::size_t>(ask(std::as_const(*next)));
                if (rank != own && (rank != open_rank || !open.has_room())) {
                    cursors_[open_rank] = open;
                    open_rank = has_room(rank) || make_room(rank) ? rank : own;
                    open = cursors_[open_rank];
                }
                if (rank == own || rank != open_rank) {
                    move_up(*kept++, *next);
                } else {
                    *open.next++ = std::move(*next);
                }
            }
            if (strays_ > 0) {
                complain_of_strays();
            }
        } catch (...) {
            failure = std::current_exception();
            for (; next != end; ++next) {
                move_up(*kept++, *next);
            }
        }
        cursors_[open_rank] = open;
        return static_cast<std::size_t>(kept - first);
    }

private:
    struct Box {
        std::size_t rank;
        std::vector<T> places;
    };

    /// The free places of a box. A rank that is no destination never has any.
    struct Cursor {
        T* next = nullptr;
        T* end = nullptr;

        [[nodiscard]] bool has_room() const { return next != end; }
    };

    [[nodiscard]] std::size_t count_in(const Box& box) const {
        return static_cast<std::size_t>(cursors_[box.rank].next - box.places.data());
    }

    [[nodiscard]] bool has_room(std::size_t rank) const {
        return rank < cursors_.size() && cursors_[rank].has_room();
    }

    static void move_up(T& to, T& from) {
        if (std::is_trivially_copyable_v<T> || &to != &from) {
            to = std::move(from);
        }
    }

    // False if the rank is no destination.
    [[gnu::noinline, gnu::cold]] bool make_room(std::size_t rank) {
        for (auto& box : boxes_) {
            if (box.rank == rank) {
                const auto used = count_in(box);
                box.places.resize(used + used / 2 + 1);
                cursors_[rank] = {box.places.data() + used, box.places.data() + box.places.size()};
                return true;
            }
        }
        first_strays_rank_ =
            strays_++ == 0 ? static_cast<std::ptrdiff_t>(rank) : first_strays_rank_;
        return false;
    }

    [[noreturn, gnu::cold]] void complain_of_strays() const {
        throw Error("rank " + std::to_string(own_rank_) + " keeps " + std::to_string(strays_) +
                    " of its particles, whose destinations are not its neighbours; the first is "
                    "bound for rank " +
                    std::to_string(first_strays_rank_));
    }

    std::size_t own_rank_ = 0;
    std::vector<Box> boxes_;
    std::vector<Cursor> cursors_;  ///< By rank.
    std::size_t strays_ = 0;
    std::ptrdiff_t first_strays_rank_ = 0;
};

}  // namespace foamscope::particles::detail
