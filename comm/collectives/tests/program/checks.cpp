#include "comm/collectives/tests/program/checks.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <fstream>
#include <numeric>

#include "mapping/hosts.h"

namespace checks {
namespace {

std::atomic<int> failures{0};
std::uint64_t noise_state = 0;

}  // namespace

std::string start(Mode mode, Placing placing, const trees::Native& native, unsigned trial_percent) {
    namespace mapping = foamscope::mapping;
    const auto ranks = static_cast<std::uint32_t>(size_of());
    std::vector<std::uint32_t> sizes{5, 1, 3, 2, 1, 4};
    if (placing == Placing::one_host) {
        sizes = {ranks};
    } else if (placing == Placing::one_each || ranks <= 2) {
        sizes.assign(ranks, 1);
    }
    std::vector<mapping::Host> hosts;
    mapping::Switches switches{"", {"switch", "site"}, {}};
    std::vector<std::uint32_t> turns;  // Of each slot.
    for (std::uint32_t host = 0; host < sizes.size(); ++host) {
        hosts.push_back({"host" + std::to_string(host), {}});
        switches.groups[hosts.back().name] = {host / 2, host / 4};
        for (std::uint32_t core = 0; core < sizes[host]; ++core) {
            hosts.back().cores.push_back({core, {}, core / 4, core / 4, core / 2});
            turns.push_back(placing == Placing::cyclic ? core : 0);
        }
    }
    mapping::Placement placement(turns.size());
    std::iota(placement.begin(), placement.end(), 0U);
    std::ranges::stable_sort(placement, {}, [&](std::uint32_t slot) { return turns[slot]; });
    placement.resize(ranks);
    return trees::start({.mode = mode, .native = native, .trial_percent = trial_percent},
                        mapping::machine_of(hosts, switches), placement);
}

void expect(bool holds, std::source_location where) {
    if (!holds && ++failures < 5) {
        std::fprintf(stderr, "%s:%u: failed on rank %d\n", where.file_name(), where.line(),
                     rank_in());
    }
}

void expect_served(Call call, Backend backend, const std::function<int()>& action,
                   std::source_location where) {
    const auto before = trees::served(call, backend);
    expect(action() == MPI_SUCCESS, where);
    expect(trees::served(call, backend) == before + 1, where);
}

int rank_in(MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm) {
    int size = 0;
    MPI_Comm_size(comm, &size);
    return size;
}

std::vector<std::uint32_t> noise(std::size_t count) {
    std::vector<std::uint32_t> numbers(count);
    for (auto& number : numbers) {
        noise_state = noise_state * 6364136223846793005U + 1442695040888963407U;
        number = static_cast<std::uint32_t>(noise_state >> 32U);
    }
    return numbers;
}

void on_both_parts(int size, const std::function<void(MPI_Comm)>& action) {
    const bool is_first = rank_in() < size;
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, is_first ? 0 : 1, is_first ? rank_in() : -rank_in(), &part);
    action(part);
    MPI_Comm_free(&part);
}

int mapped_memories() {
    std::ifstream maps("/proc/self/maps");
    int count = 0;
    for (std::string line; std::getline(maps, line);) {
        count += line.find("memfd:foamscope") != std::string::npos ? 1 : 0;
    }
    return count;
}

}  // namespace checks

// Runs the checks that are named, or all. Rank 0 prints each, and how often it failed.
int main(int argc, char** argv) {
    using namespace checks;
#define CHECK(name) std::pair<std::string_view, void (*)()>(#name, name)
    const std::array all{CHECK(every_root_and_size),
                         CHECK(large_messages),
                         CHECK(barriers),
                         CHECK(same_bits),
                         CHECK(derived_types),
                         CHECK(predefined_operators),
                         CHECK(user_operators),
                         CHECK(short_lived_communicators),
                         CHECK(many_communicators),
                         CHECK(inter_communicators),
                         CHECK(other_worlds),
                         CHECK(threads),
                         CHECK(wildcards),
                         CHECK(progress),
                         CHECK(wrong_arguments),
                         CHECK(failed_starts),
                         CHECK(automatic_choice),
                         CHECK(automatic_budget),
                         CHECK(automatic_sums)};
    const std::vector<std::string_view> wanted(argv + 1, argv + argc);
    const auto is_wanted = [&](std::string_view name) {
        return wanted.empty() || std::ranges::count(wanted, name) > 0;
    };
    int provided = 0;
    MPI_Init_thread(&argc, &argv, is_wanted("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm parents = MPI_COMM_NULL;
    MPI_Comm_get_parent(&parents);
    if (parents != MPI_COMM_NULL) {
        join_parents(parents);
        return MPI_Finalize();
    }
    for (const auto& [name, check] : all) {
        if (!is_wanted(name)) {
            continue;
        }
        noise_state = static_cast<std::uint64_t>(rank_in());
        const double begin = MPI_Wtime();
        check();
        trees::stop();
        expect(mapped_memories() == 0);
        int failed = failures.exchange(0);
        MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (rank_in() == 0) {
            std::printf("%s %d failures in %.2f s\n", std::string(name).c_str(), failed,
                        MPI_Wtime() - begin);
            std::fflush(stdout);
        }
    }
    // Nothing may depend on stop(), and it is harmless afterwards.
    start(Mode::tree, Placing::one_host);
    trees::barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    trees::stop();
}
