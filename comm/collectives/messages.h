// Our point-to-point messages, and how we wait.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <exception>
#include <span>

namespace foamscope::collectives {

/// Under the eager limit of TCP transports, and small enough to stay in a core's own caches.
inline constexpr std::size_t segment_bytes = std::size_t{32} << 10U;
/// The messages that a rank keeps under way in each direction.
inline constexpr std::size_t window = 8;

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// Goes to the error handler of the user's communicator.
struct MpiError : std::exception {
    explicit MpiError(int error) : code(error) {}
    int code;
};

inline void check(int code) {
    if (code != MPI_SUCCESS) [[unlikely]] {
        throw MpiError(code);
    }
}

/// Collective.
bool on_all_ranks(bool condition, MPI_Comm comm);

/// All our messages use one private copy of MPI_COMM_WORLD, so they match none of the user's and
/// cost no further context. Each rank picks the tag with which it receives for a communicator.
struct Wire {
    MPI_Comm comm = MPI_COMM_NULL;
    bool is_simulated = false;

    /// For each turn of a loop that waits on shared memory: lets MPI and other processes go on.
    void idle(unsigned turn) const;
    void wait(MPI_Request& request) const;
};

struct Address {
    int world_rank = 0;
    int tag = 0;  ///< Above 0.
};

/// Messages under way, numbered from 0 in the order of their start.
class Window {
public:
    explicit Window(const Wire& wire) : wire_(wire) {}
    ~Window() {
        if (finished_ < started_) [[unlikely]] {
            abandon();
        }
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    [[nodiscard]] std::size_t started() const { return started_; }
    [[nodiscard]] std::size_t finished() const { return finished_; }
    [[nodiscard]] bool is_full() const { return started_ - finished_ == window; }

    // Each first makes room.
    void send(ConstBytes data, Address to);
    void receive(Bytes data, Address from);

    void finish_oldest() {
        wire_.wait(requests_[finished_ % window]);
        ++finished_;
    }
    void make_room() {
        if (is_full()) {
            finish_oldest();
        }
    }
    void finish_all() {
        while (finished_ < started_) {
            finish_oldest();
        }
    }

private:
    void abandon() noexcept;

    const Wire& wire_;
    std::array<MPI_Request, window> requests_;
    std::size_t started_ = 0;
    std::size_t finished_ = 0;
};

}  // namespace foamscope::collectives
