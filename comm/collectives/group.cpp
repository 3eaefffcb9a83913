#include "comm/collectives/group.h"

#include <algorithm>
#include <numeric>

namespace foamscope::collectives {
namespace {

std::array<std::atomic<bool>, max_groups + 1> is_tag_taken{};

// A rank has received all that was sent with a tag before it frees that, so others need not know.
int take_tag() {
    for (std::size_t tag = 1; tag < is_tag_taken.size(); ++tag) {
        if (!is_tag_taken[tag].exchange(true)) {
            return static_cast<int>(tag);
        }
    }
    return 0;
}

// With MPI_UNDEFINED for those of another world.
std::vector<int> world_ranks_of(MPI_Comm comm) {
    int size = 0;
    check(PMPI_Comm_size(comm, &size));
    std::vector<int> ranks(static_cast<std::size_t>(size));
    std::iota(ranks.begin(), ranks.end(), 0);
    if (comm == MPI_COMM_WORLD) {
        return ranks;
    }
    auto translated = ranks;
    MPI_Group own = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    check(PMPI_Comm_group(comm, &own));
    check(PMPI_Comm_group(MPI_COMM_WORLD, &world));
    const int code = PMPI_Group_translate_ranks(own, size, ranks.data(), world, translated.data());
    PMPI_Group_free(&own);
    PMPI_Group_free(&world);
    check(code);
    return translated;
}

std::vector<Group::Tree> trees_for(const World& world, std::span<const std::uint32_t> slots) {
    std::vector<Group::Tree> trees;
    const auto add = [&](Backend backend) {
        trees.push_back({backend, hierarchy_of(world.machine, slots, backend)});
    };
    add(backend_of(world.mode));
    // Binomial is no candidate: it is what MPI has already.
    if (world.mode == Mode::automatic) {
        add(Backend::two_level);
        if (trees.back().hierarchy == trees.front().hierarchy) {
            trees.pop_back();
        }
    }
    return trees;
}

}  // namespace

std::unique_ptr<Group> Group::make(const World& world, MPI_Comm comm) {
    std::unique_ptr<Group> group;
    try {
        const auto world_ranks = world_ranks_of(comm);
        if (std::ranges::count(world_ranks, MPI_UNDEFINED) > 0) {
            return nullptr;
        }
        group = std::make_unique<Group>(world, comm, world_ranks);
    } catch (const std::exception&) {
        // The others learn of it below.
    }
    if (!on_all_ranks(group && group->tag_ != 0, comm) || !group) {
        return nullptr;
    }
    auto& addresses = group->addresses_;
    addresses[group->rank_].tag = group->tag_;
    check(PMPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, addresses.data(), sizeof(Address),
                         MPI_BYTE, comm));
    std::ranges::transform(group->mates_, group->mate_addresses_.begin(),
                           [&](std::uint32_t mate) { return addresses[mate]; });
    return group;
}

Group::Group(const World& world, MPI_Comm comm, std::span<const int> world_ranks)
    : wire_(world.wire),
      comm_(comm),
      buffers_(std::make_unique_for_overwrite<std::byte[]>(buffers * segment_bytes)) {
    int rank = 0;
    check(PMPI_Comm_rank(comm, &rank));
    rank_ = static_cast<std::uint32_t>(rank);
    std::vector<std::uint32_t> slots;
    for (const int world_rank : world_ranks) {
        addresses_.push_back({world_rank, 0});
        slots.push_back(world.placement[static_cast<std::size_t>(world_rank)]);
    }
    trees_ = trees_for(world, slots);
    for (std::uint32_t other = 0; other < slots.size(); ++other) {
        if (world.machine.slots[slots[other]].host == world.machine.slots[slots[rank_]].host) {
            mates_.push_back(other);
        }
    }
    mate_addresses_.resize(mates_.size());
    if (trees_.front().hierarchy.hosts < slots.size() && !wire_.is_simulated) {
        calls_until_sharing_ = 32;
    }
    tag_ = take_tag();
}

Group::~Group() { is_tag_taken[static_cast<std::size_t>(tag_)] = false; }

void Group::count_towards_sharing(std::size_t bytes) {
    const auto worth = 1 + bytes / segment_bytes;
    if (worth >= calls_until_sharing_) {
        share();
    } else {
        calls_until_sharing_ -= static_cast<unsigned>(worth);
    }
}

void Group::share() {
    if (calls_until_sharing_ == 0) {
        return;
    }
    calls_until_sharing_ = 0;
    const auto seat = static_cast<std::size_t>(std::ranges::find(mates_, rank_) - mates_.begin());
    if (auto memory = share_memory(comm_, wire_, mate_addresses_, seat, Outboxes::bytes_each)) {
        outboxes_.emplace(wire_, std::move(memory), seat);
        for (auto& way : routes_) {
            way.fill({});
        }
    }
}

Peer Group::peer(Branch branch) const {
    Peer peer{addresses_[branch.rank], {}, branch.comes_first};
    const auto mate = std::ranges::lower_bound(mates_, branch.rank);
    if (outboxes_ && mate != mates_.end() && *mate == branch.rank) {
        peer.seat = static_cast<std::uint32_t>(mate - mates_.begin());
    }
    return peer;
}

Route Group::route_of(const Links& links) const {
    Route route;
    if (links.parent) {
        route.parent = peer({*links.parent});
    }
    for (const auto child : links.children) {
        route.children.push_back(peer(child));
    }
    for (const auto& exchange : links.exchanges) {
        route.exchanges.push_back({exchange.step, peer(exchange.source), {}});
        for (const auto target : exchange.targets) {
            route.exchanges.back().targets.push_back(peer({target}));
        }
    }
    return route;
}

Route& Group::route(Way way, const Tree& tree, Shape shape, std::uint32_t root) {
    auto& cache = routes_[static_cast<std::size_t>(way)];
    // Root 0 is by far the commonest, so its shapes must not evict each other.
    const auto variant = 4 * static_cast<unsigned>(shape.between_hosts) +
                         (shape.in_host == Pattern::wide ? 2U : 0U) +
                         (shape.exchanges_at_top ? 1U : 0U) + (&tree == trees_.data() ? 0U : 16U);
    auto& cached = cache[(root * 33 + variant) % cache.size()];
    if (cached.tree != &tree || cached.root != root || cached.shape != shape) [[unlikely]] {
        cached = {&tree, shape, root, route_of(links_of(tree.hierarchy, shape, root, rank_))};
    }
    return cached.route;
}

}  // namespace foamscope::collectives
