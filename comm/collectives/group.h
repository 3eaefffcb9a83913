// What one rank keeps for a communicator that the trees serve.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "comm/collectives/outboxes.h"
#include "comm/collectives/tree.h"

namespace foamscope::collectives {

/// For each process. Further communicators stay native.
inline constexpr int max_groups = 256;

/// What all communicators share.
struct World {
    Wire wire;
    mapping::Machine machine;
    mapping::Placement placement;
    Mode mode = Mode::off;
};

struct Peer {
    Address address;
    std::optional<std::uint32_t> seat;  ///< Set if it is reached through shared memory.
    bool comes_first = false;
};

/// Links, with what it takes to reach each rank.
struct Route {
    struct Swap {
        std::uint32_t step = 0;
        Peer source;
        std::vector<Peer> targets;
    };
    std::optional<Peer> parent;
    std::vector<Peer> children;
    std::vector<Swap> exchanges;
    std::optional<std::uint32_t> depth;  ///< Found when first needed.
};

class Group {
public:
    struct Tree {
        Backend backend;
        Hierarchy hierarchy;
    };

    /// Collective. Nothing, on all ranks, if any could not set up, or if `comm` reaches beyond
    /// MPI_COMM_WORLD, where nobody may answer.
    static std::unique_ptr<Group> make(const World& world, MPI_Comm comm);

    Group(const World& world, MPI_Comm comm, std::span<const int> world_ranks);
    ~Group();
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;

    /// The mode's, or those that `auto` chooses from.
    [[nodiscard]] const std::vector<Tree>& trees() const { return trees_; }
    [[nodiscard]] const Tree& tree(Backend backend) const {
        return trees_.front().backend == backend ? trees_.front() : trees_.back();
    }
    [[nodiscard]] MPI_Comm comm() const { return comm_; }
    [[nodiscard]] const Wire& wire() const { return wire_; }
    [[nodiscard]] std::uint32_t rank() const { return rank_; }
    [[nodiscard]] Address incoming(const Peer& from) const {
        return {from.address.world_rank, tag_};
    }

    /// Collective, at the start of a call. Sets up shared memory once that seems worth its cost.
    void prepare(std::size_t bytes) {
        if (calls_until_sharing_ > 0) [[unlikely]] {
            count_towards_sharing(bytes);
        }
    }
    /// Collective. Does so now, unless it was tried already.
    void share();
    /// The same on all ranks of a host.
    [[nodiscard]] bool shares_memory() const { return outboxes_.has_value(); }
    Outboxes& outboxes() { return *outboxes_; }

    /// Valid until the next call for the same `way`.
    Route& route(Way way, const Tree& tree, Shape shape, std::uint32_t root);

    /// Reserves numbers for the outboxes, and gives the first.
    std::uint64_t take_numbers(std::uint64_t count) { return (numbers_ += count) - count; }

    /// Room for a segment each: a window in, a window out, and two for partial results.
    static constexpr std::size_t buffers = 2 * window + 2;
    [[nodiscard]] Bytes buffer(std::size_t index, std::size_t bytes) const {
        return {buffers_.get() + index * segment_bytes, bytes};
    }

private:
    struct CachedRoute {
        const Tree* tree = nullptr;
        Shape shape;
        std::uint32_t root = 0;
        Route route;
    };

    void count_towards_sharing(std::size_t bytes);
    [[nodiscard]] Peer peer(Branch branch) const;
    [[nodiscard]] Route route_of(const Links& links) const;

    const Wire& wire_;
    MPI_Comm comm_;
    std::uint32_t rank_ = 0;
    int tag_ = 0;
    std::vector<Address> addresses_;
    std::vector<Tree> trees_;
    std::vector<std::uint32_t> mates_;  ///< The ranks on this host, rising.
    std::vector<Address> mate_addresses_;
    unsigned calls_until_sharing_ = 0;
    std::optional<Outboxes> outboxes_;
    std::uint64_t numbers_ = 1;
    std::unique_ptr<std::byte[]> buffers_;
    std::array<std::array<CachedRoute, 64>, 2> routes_;
};

}  // namespace foamscope::collectives
