// Collective steps that either succeed on all ranks of a communicator or fail on all.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <span>
#include <vector>

namespace foamscope::topology {

/// Thrown on all ranks at once, with the same words. It needs no memory, which may have run out.
class SharedFailure : public std::exception {
public:
    using Text = std::array<char, 1024>;

    explicit SharedFailure(const Text& text) : text_(text) {}
    [[nodiscard]] const char* what() const noexcept override { return text_.data(); }

private:
    Text text_;
};

/// One list for each rank, end to end.
struct Lists {
    std::vector<int> items;
    std::vector<std::size_t> ends;

    [[nodiscard]] std::size_t size() const { return ends.size(); }
    [[nodiscard]] std::span<const int> operator[](std::size_t rank) const {
        const auto begin = rank == 0 ? 0 : ends[rank - 1];
        return {items.data() + begin, ends[rank] - begin};
    }
    void add(std::span<const int> list) {
        items.insert(items.end(), list.begin(), list.end());
        ends.push_back(items.size());
    }
};

/// Each member but the accessors is collective, and throws nothing but SharedFailure. Rank 0 leads.
/// Only collectives are used, through PMPI, so no message of the program's can be matched.
class Team {
public:
    explicit Team(MPI_Comm comm);

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool leads() const { return rank_ == 0; }

    /// Runs `action`, which must not communicate. If it throws anywhere, the first such rank's
    /// words are thrown everywhere.
    void each(auto action) const { each_of(std::ref(action)); }

    /// The same, for what only the leader does.
    void on_leader(auto action) const {
        each([&] {
            if (leads()) {
                action();
            }
        });
    }

    [[nodiscard]] int least(int value) const;
    [[nodiscard]] bool all(bool holds) const { return least(holds ? 1 : 0) == 1; }

    /// The leader gets the lists of all, at most 2 GiB of them; the others get none.
    void gather(std::span<const int> mine, Lists& all) const;
    /// Each rank gets its own of the leader's lists.
    void scatter(const Lists& all, std::vector<int>& mine) const;
    void broadcast(std::vector<int>& items) const;

private:
    void each_of(const std::function<void()>& action) const;

    MPI_Comm comm_;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace foamscope::topology
