#include "analysis/tests/generator/model.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace foamscope::generator {
namespace {

using format::ScopeKind;

constexpr auto with_pressure = Repeat::with_pressure_iterations;

// The costs are of the order of pitzDaily's: some 4 microseconds for a cell and step.
constexpr std::array<Stage, 22> all_stages{{
    {0, 1, 0, 0, bcast},
    {1, 1, 0, 0, {}},
    {0, 2, 350, 72, allreduce},
    {2, 1, 30, 24, allreduce},
    {3, 2, 90, 8, allreduce, 0},
    {4, 2, 90, 8, allreduce, 1},
    {5, 2, 90, 8, allreduce, 2},
    {0, 1, 400, 24, allreduce},
    {6, 1, 12, 8, allreduce},
    {7, 1, 170, 8, allreduce, 3, with_pressure},
    {7, 1, 30, 1, allreduce, 3, with_pressure},
    {8, 1, 1, 0.02, allreduce, 3, with_pressure},
    {0, 2, 300, 24, allreduce},
    {9, 1, 10, 8, allreduce},
    {10, 2, 70, 8, allreduce, 4},
    {11, 1, 8, 8, allreduce},
    {12, 2, 70, 8, allreduce, 5},
    {13, 1, 3000, 0, allreduce, {}, Repeat::on_writing},
    {14, 1, 0, 0, {}},
    {15, 1, 10, 0, allreduce},
    {16, 1, 0, 0, {}},
    {0, 1, 0, 0, {}},
}};

constexpr double least_work_ns = 1000;
constexpr double post_ns = 180;
constexpr std::uint64_t completion_ns = 300;

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(value); }

}  // namespace

std::span<const Stage> stages() { return all_stages; }

const format::Tables& tables() {
    static const format::Tables all{
        {{0, ScopeKind::other, "run"},
         {0, ScopeKind::mesh_update, "mesh update"},
         {0, ScopeKind::equation, "U"},
         {2, ScopeKind::linear_solver, "Ux"},
         {2, ScopeKind::linear_solver, "Uy"},
         {2, ScopeKind::linear_solver, "Uz"},
         {0, ScopeKind::equation, "p"},
         {6, ScopeKind::linear_solver, "p"},
         {7, ScopeKind::coarsest_level, "coarsest level"},
         {0, ScopeKind::equation, "epsilon"},
         {9, ScopeKind::linear_solver, "epsilon"},
         {0, ScopeKind::equation, "k"},
         {11, ScopeKind::linear_solver, "k"},
         {0, ScopeKind::write, "write"},
         {0, ScopeKind::function_object, "function objects"},
         {14, ScopeKind::function_object, "forces"},
         {14, ScopeKind::function_object, "foamScope"}},
        {{"", "Ux", "smoothSolver"},
         {"", "Uy", "smoothSolver"},
         {"", "Uz", "smoothSolver"},
         {"", "p", "GAMG"},
         {"", "epsilon", "smoothSolver"},
         {"", "k", "smoothSolver"}},
        {"MPI_Allreduce", "MPI_Isend", "MPI_Irecv", "MPI_Waitall", "MPI_Bcast"}};
    return all;
}

// Ranks fill a box that is about a cube, row by row; its last layer may have gaps.
Model::Model(const Options& options)
    : options_(options), peers_(options.ranks), loads_(options.ranks), posted_(options.ranks) {
    const auto side = this->side();
    const double faces = std::pow(options.cells, 2.0 / 3);
    const double latency_ns = 1000 * options.latency_us;
    for (std::uint32_t rank = 0; rank < options.ranks; ++rank) {
        for (const auto& [stride, is_inside] :
             {std::pair(1U, (rank + 1) % side != 0), std::pair(side, (rank / side + 1) % side != 0),
              std::pair(side * side, true)}) {
            if (const auto peer = rank + stride; is_inside && peer < options.ranks) {
                const auto shared =
                    static_cast<std::uint32_t>(1 + faces * (1 + 0.2 * chance(rank, peer, 0)));
                const auto latency = latency_ns / (host_of(rank) == host_of(peer) ? 4 : 1);
                peers_[rank].push_back({peer, shared, latency});
                peers_[peer].push_back({rank, shared, latency});
            }
        }
    }
    // Recursive doubling, within the hosts and then between them.
    const double levels_inside =
        std::bit_width(std::min(options.ranks, options.ranks_per_host) - 1);
    const double levels_between = std::bit_width(host_of(options.ranks - 1));
    collective_ns_ = completion_ns + latency_ns * (levels_inside / 4 + levels_between);
}

std::uint32_t Model::side() const {
    return static_cast<std::uint32_t>(std::lround(std::cbrt(options_.ranks)));
}

// SplitMix64's finaliser.
double Model::chance(std::uint64_t a, std::uint64_t b, std::uint64_t c) const {
    auto bits = (((options_.seed * 1'000'003ULL + a) * 10'000'019ULL + b) * 1'009ULL + c) *
                0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31U))) * 0x1p-63;
}

std::uint64_t Model::cells_of(std::uint32_t rank, std::uint32_t step) const {
    const double place = options_.ranks == 1 ? 0 : 2.0 * rank / (options_.ranks - 1) - 1;
    const bool is_refined = 4 * (std::uint64_t{rank} + 1) > 3 * std::uint64_t{options_.ranks};
    const double gained = is_refined ? options_.refinement * step / options_.steps : 0;
    return std::max<std::uint64_t>(
        1, whole(0.5 + options_.cells * (1 + options_.imbalance * place) * (1 + gained)));
}

std::uint32_t Model::rounds_of(const Stage& stage, std::uint32_t step) const {
    if (stage.repeat == Repeat::on_writing) {
        return step % options_.write_interval == 0 ? 1 : 0;
    }
    return stage.repeat == Repeat::fixed
               ? stage.rounds
               : static_cast<std::uint32_t>(
                     std::lround(options_.iterations * (1 + 0.2 * chance(0, step, 1))));
}

std::uint64_t Model::run_round(std::size_t stage_number, std::uint32_t step,
                               std::vector<Round>& rounds) {
    const auto& stage = all_stages[stage_number];
    const bool exchanges = stage.bytes_per_face > 0;
    rounds.resize(options_.ranks);
    for (std::uint32_t rank = 0; rank < options_.ranks; ++rank) {
        const auto luck = chance(rank, step, 100 + stage_number);
        auto& round = rounds[rank];
        round = {.work = whole(least_work_ns +
                               stage.ns_per_cell * loads_[rank] * (1 + options_.noise * luck)),
                 .post = exchanges ? whole(post_ns * (1 + 0.3 * luck)) : 0};
        posted_[rank] = round.before_posting() + 2 * peers_[rank].size() * round.post;
    }
    std::uint64_t last_entry = 0;
    for (std::uint32_t rank = 0; rank < options_.ranks; ++rank) {
        auto& round = rounds[rank];
        if (exchanges && !peers_[rank].empty()) {
            const auto entry = posted_[rank] + round.before_waiting();
            auto arrival = entry;
            for (const auto& peer : peers_[rank]) {
                const auto on_wire =
                    static_cast<double>(peer.bytes_in(stage)) / options_.bandwidth_gb_s;
                arrival = std::max(arrival, posted_[peer.rank] + whole(peer.latency_ns + on_wire));
            }
            round.waitall = arrival - entry + completion_ns + round.post;
        }
        // For now this holds the moment at which the rank enters the collective.
        round.ending = round.work + 2 * peers_[rank].size() * round.post + round.waitall;
        last_entry = std::max(last_entry, round.ending);
    }
    const bool is_collective = stage.ending && options_.ranks > 1;
    const auto length =
        last_entry +
        (is_collective ? whole(collective_ns_ * (1 + 0.1 * chance(1, step, stage_number))) : 0);
    for (auto& round : rounds) {
        round.ending = length - round.ending;
    }
    return length;
}

void Model::advance(Step& step) {
    step = {++steps_, now_ns_, 0, exchanges_, collectives_, std::move(step.stages)};
    step.stages.resize(all_stages.size());
    const double effort = 1 + options_.growth * step.number / options_.steps;
    for (std::uint32_t rank = 0; rank < options_.ranks; ++rank) {
        const bool is_slow = options_.slow_rank == rank || options_.slow_host == host_of(rank);
        loads_[rank] = static_cast<double>(cells_of(rank, step.number)) * effort *
                       (is_slow ? options_.slowdown : 1);
    }
    for (std::size_t number = 0; number < all_stages.size(); ++number) {
        const auto& stage = all_stages[number];
        auto& run = step.stages[number];
        run.rounds = rounds_of(stage, step.number);
        step.wall_ns += run.rounds * run_round(number, step.number, run.ranks);
        exchanges_ += stage.bytes_per_face > 0 ? run.rounds : 0;
        collectives_ += stage.ending ? run.rounds : 0;
    }
    now_ns_ += step.wall_ns;
}

}  // namespace foamscope::generator
