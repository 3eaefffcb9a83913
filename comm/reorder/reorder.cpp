#include "comm/reorder/reorder.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "comm/reorder/mapper.h"
#include "comm/reorder/shares.h"
#include "comm/topology/parcel.h"
#include "comm/topology/team.h"
#include "comm/untrapped.h"

namespace foamscope::reorder {
namespace {

using topology::Lists;
using topology::packed;
using topology::Team;
using topology::unpacked;

// Never destroyed: MPI may be in use until the very end.
const Setup* job = nullptr;

class Group {
public:
    explicit Group(MPI_Comm comm) { PMPI_Comm_group(comm, &handle_); }
    ~Group() { PMPI_Group_free(&handle_); }
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;

    void to_world_ranks(std::span<const int> ranks, int* world_ranks) const {
        PMPI_Group_translate_ranks(handle_, static_cast<int>(ranks.size()), ranks.data(),
                                   Group(MPI_COMM_WORLD).handle_, world_ranks);
    }

private:
    MPI_Group handle_ = MPI_GROUP_NULL;
};

// A spawned or connected process may run without us. All ranks come to the same answer alone.
bool all_members_take_part(MPI_Comm comm) {
    if (comm == MPI_COMM_WORLD || comm == MPI_COMM_NULL) {
        return comm == MPI_COMM_WORLD;
    }
    int is_inter = 0;
    int size = 0;
    if (PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter != 0) {
        return false;
    }
    PMPI_Comm_size(comm, &size);
    const Group group(comm);
    for (int rank = 0; rank < size; ++rank) {
        int world_rank = MPI_UNDEFINED;
        group.to_world_ranks({&rank, 1}, &world_rank);
        if (world_rank == MPI_UNDEFINED) {
            return false;
        }
    }
    return true;
}

// The ranks from `vertices` on stay out of the topology, as they would without reordering.
topology::Layout layout_of_vertices(MPI_Comm comm, std::uint32_t vertices) {
    std::vector<int> ranks(vertices);
    std::iota(ranks.begin(), ranks.end(), 0);
    auto world_ranks = ranks;
    if (comm != MPI_COMM_WORLD) {
        Group(comm).to_world_ranks(ranks, world_ranks.data());
    }
    return topology::part_of(job->world, world_ranks);
}

bool has_choice(const Task& task) {
    const auto& machine = task.layout.machine;
    const auto is_uneven = [&](const mapping::Level& level) {
        return level.group.back() > 0 && level.group.back() + 1 < machine.size();
    };
    return !task.edges.empty() &&
           std::any_of(machine.levels.begin(), machine.levels.end(), is_uneven);
}

Outcome outcome_of(const Task& task, const mapping::Placement& after) {
    const auto& [machine, before] = task.layout;
    const auto between_hosts = [&slots = machine.slots](const auto& edge, const auto& placement) {
        return slots[placement[edge.from]].host != slots[placement[edge.to]].host ? edge.weight : 0;
    };
    Outcome outcome{.ranks = machine.size()};
    for (const auto& edge : task.edges) {
        outcome.weight += edge.from != edge.to ? edge.weight : 0;
        outcome.between_hosts_before += between_hosts(edge, before);
        outcome.between_hosts_after += between_hosts(edge, after);
    }
    for (std::size_t vertex = 0; vertex < after.size(); ++vertex) {
        outcome.moved += after[vertex] != before[vertex] ? 1U : 0U;
    }
    return outcome;
}

// What a process is in the new communicator.
struct Role {
    int rank = 0;
    Adjacency adjacency;
};

void members(auto& parcel, Role& role) { parcel(role.rank, role.adjacency); }

// From each rank's Share to its Role, both packed.
Lists assign_roles(MPI_Comm comm, const Lists& shares, Outcome& outcome) {
    const auto vertices = unpacked<Share>(shares[0]).vertices;
    Task task{{}, layout_of_vertices(comm, vertices)};
    std::vector<Adjacency> adjacencies;
    for (std::size_t rank = 0; rank < shares.size(); ++rank) {
        auto share = unpacked<Share>(shares[rank]);
        if (share.vertices != vertices) {
            throw std::runtime_error("the ranks give topologies of different sizes");
        }
        task.edges.insert(task.edges.end(), share.edges.begin(), share.edges.end());
        adjacencies.push_back(std::move(share.adjacency));
    }
    const auto& present = task.layout.placement;
    const auto slots = has_choice(task) ? run_mapper(job->mapper, task) : present;
    outcome = outcome_of(task, slots);

    std::vector<std::size_t> vertex_in(vertices);
    for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
        vertex_in[slots[vertex]] = vertex;
    }
    Lists roles;
    for (std::size_t rank = 0; rank < shares.size(); ++rank) {
        const auto vertex = rank < vertices ? vertex_in[present[rank]] : rank;
        Role role{static_cast<int>(vertex), std::move(adjacencies[vertex])};
        roles.add(packed(role));
    }
    return roles;
}

// The same processes in their new order. MPI then needs to reorder nothing.
class Renumbered {
public:
    template <typename Describe>
    Renumbered(const char* call, MPI_Comm comm, int reorder, const MPI_Comm* made,
               Describe describe)
        : original_(comm) {
        if (reorder == 0 || !all_members_take_part(comm)) {
            return;
        }
        const Untrapped untrapped;
        const Team team(comm);
        try {
            std::vector<int> words;
            team.each([&] {
                if (auto share = describe(Member{team.rank(), team.size()})) {
                    words = packed(*share);
                }
            });
            if (team.all(!words.empty() && made != nullptr)) {
                renumber(call, team, words);
            }
        } catch (const topology::SharedFailure& failure) {
            if (team.leads()) {
                job->on_failure(call, failure.what());
            }
        }
    }

    ~Renumbered() {
        if (split_ != MPI_COMM_NULL) {
            MPI_Comm_free(&split_);
        }
    }

    Renumbered(const Renumbered&) = delete;
    Renumbered& operator=(const Renumbered&) = delete;

    [[nodiscard]] bool is_done() const { return is_done_; }
    [[nodiscard]] MPI_Comm comm() const {
        return is_done_ && split_ != MPI_COMM_NULL ? split_ : original_;
    }
    [[nodiscard]] int reorder(int asked) const { return is_done_ ? 0 : asked; }
    [[nodiscard]] const Adjacency& adjacency() const { return role_.adjacency; }

private:
    void renumber(const char* call, const Team& team, std::vector<int>& words) {
        Lists lists;
        Outcome outcome;
        team.gather(words, lists);
        team.on_leader([&] { lists = assign_roles(original_, lists, outcome); });
        team.scatter(lists, words);
        team.each([&] { role_ = unpacked<Role>(words); });
        if (!team.all(role_.rank == team.rank())) {
            // Not by PMPI: the next tool will be handed this communicator, so it must see it made.
            // It inherits the error handler, and passes that on to the topology.
            const int code = MPI_Comm_split(original_, 0, role_.rank, &split_);
            team.each([&] {
                if (code != MPI_SUCCESS) {
                    split_ = MPI_COMM_NULL;
                    throw std::runtime_error("MPI cannot make another communicator");
                }
            });
        }
        is_done_ = true;
        if (team.leads()) {
            outcome.call = call;
            job->on_outcome(outcome);
        }
    }

    MPI_Comm original_;
    MPI_Comm split_ = MPI_COMM_NULL;
    Role role_;
    bool is_done_ = false;
};

}  // namespace

void start(Setup setup) { job = new Setup(std::move(setup)); }

int cart_create(decltype(&PMPI_Cart_create) native, MPI_Comm comm, int axes, const int* sides,
                const int* periods, int reorder, MPI_Comm* made) {
    const Renumbered ranks("MPI_Cart_create", comm, reorder, made, [&](Member member) {
        return share_of_grid(member, axes, sides, periods);
    });
    return native(ranks.comm(), axes, sides, periods, ranks.reorder(reorder), made);
}

int graph_create(decltype(&PMPI_Graph_create) native, MPI_Comm comm, int vertices, const int* ends,
                 const int* edges, int reorder, MPI_Comm* made) {
    const Renumbered ranks("MPI_Graph_create", comm, reorder, made, [&](Member member) {
        return share_of_graph(member, vertices, ends, edges);
    });
    return native(ranks.comm(), vertices, ends, edges, ranks.reorder(reorder), made);
}

// Any process may name any edge, so the arguments stay where they are.
int dist_graph_create(decltype(&PMPI_Dist_graph_create) native, MPI_Comm comm, int count,
                      const int* sources, const int* degrees, const int* destinations,
                      const int* weights, MPI_Info info, int reorder, MPI_Comm* made) {
    const Renumbered ranks("MPI_Dist_graph_create", comm, reorder, made, [&](Member member) {
        return share_of_edges(member, count, sources, degrees, destinations, weights);
    });
    return native(ranks.comm(), count, sources, degrees, destinations, weights, info,
                  ranks.reorder(reorder), made);
}

int dist_graph_create_adjacent(decltype(&PMPI_Dist_graph_create_adjacent) native, MPI_Comm comm,
                               int in_degree, const int* sources, const int* source_weights,
                               int out_degree, const int* destinations,
                               const int* destination_weights, MPI_Info info, int reorder,
                               MPI_Comm* made) {
    const Renumbered ranks(
        "MPI_Dist_graph_create_adjacent", comm, reorder, made, [&](Member member) {
            return share_of_vertex(member, in_degree, sources, source_weights, out_degree,
                                   destinations, destination_weights);
        });
    if (!ranks.is_done()) {
        return native(comm, in_degree, sources, source_weights, out_degree, destinations,
                      destination_weights, info, reorder, made);
    }
    const auto& [in, out] = ranks.adjacency();
    return native(ranks.comm(), in.degree(), in.ranks_argument(), in.weights_argument(),
                  out.degree(), out.ranks_argument(), out.weights_argument(), info, 0, made);
}

}  // namespace foamscope::reorder
