#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <thread>

#include "comm/collectives/tests/program/checks.h"

namespace checks {
namespace {

constexpr std::array tree_modes{Mode::binomial, Mode::two_level, Mode::tree};
constexpr int segment = 8192;  // In our numbers.

Backend unless_trivial(Backend backend, MPI_Comm comm, int count) {
    return count == 0 || size_of(comm) == 1 ? Backend::native : backend;
}

// One more than the count, to show a write past the end.
std::vector<std::uint32_t> guarded_noise(int count) {
    return noise(static_cast<std::size_t>(count) + 1);
}

std::uint64_t digest_of(const std::vector<double>& numbers) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
}

void expect_same_on_all(std::uint64_t value) {
    auto first = value;
    MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    expect(value == first);
}

// Each time with another rank late. Gives the digest of the sum, which must always be the same.
std::uint64_t repeated_sum(const std::vector<double>& terms) {
    const auto count = static_cast<int>(terms.size());
    std::vector<double> native(terms.size());
    MPI_Allreduce(terms.data(), native.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    std::vector<std::uint64_t> digests;
    for (int late = 0; late < 3; ++late) {
        if (rank_in() == 5 * late % size_of()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        std::vector<double> sum(terms.size());
        expect_served(Call::allreduce, Backend::multilevel, [&] {
            return trees::allreduce(terms.data(), sum.data(), count, MPI_DOUBLE, MPI_SUM,
                                    MPI_COMM_WORLD);
        });
        expect(std::ranges::equal(sum, native, [](double ours, double theirs) {
            return std::abs(ours - theirs) <= 1e-14 * theirs;
        }));
        digests.push_back(digest_of(sum));
    }
    expect(std::ranges::count(digests, digests[0]) == 3);
    expect_same_on_all(digests[0]);
    return digests[0];
}

}  // namespace

void compare_rooted(MPI_Comm comm, int root, int count, Backend backend) {
    backend = unless_trivial(backend, comm, count);
    auto ours = guarded_noise(count);
    auto native = ours;
    expect_served(Call::bcast, backend,
                  [&] { return trees::bcast(ours.data(), count, MPI_UINT32_T, root, comm); });
    MPI_Bcast(native.data(), count, MPI_UINT32_T, root, comm);
    expect(ours == native);

    const auto terms = guarded_noise(count);
    const bool is_root = rank_in(comm) == root;
    const bool is_in_place = is_root && (root + count) % 2 == 0;
    if (is_in_place) {
        ours = native = terms;
    }
    expect_served(Call::reduce, backend, [&] {
        return trees::reduce(is_in_place ? MPI_IN_PLACE : terms.data(),
                             is_root ? ours.data() : nullptr, count, MPI_UINT32_T, MPI_SUM, root,
                             comm);
    });
    MPI_Reduce(terms.data(), native.data(), count, MPI_UINT32_T, MPI_SUM, root, comm);
    expect(!is_root || ours == native);
}

void compare_allreduce(MPI_Comm comm, int count, Backend backend) {
    const auto terms = guarded_noise(count);
    auto native = terms;
    MPI_Allreduce(terms.data(), native.data(), count, MPI_UINT32_T, MPI_SUM, comm);
    for (const bool is_in_place : {false, true}) {
        auto ours = terms;
        std::fill_n(ours.begin(), is_in_place ? 0 : count, 0);
        expect_served(Call::allreduce, unless_trivial(backend, comm, count), [&] {
            return trees::allreduce(is_in_place ? MPI_IN_PLACE : terms.data(), ours.data(), count,
                                    MPI_UINT32_T, MPI_SUM, comm);
        });
        expect(ours == native);
    }
}

void every_root_and_size() {
    // Around the sizes of a small slot and of a segment, and long enough for a chain.
    constexpr std::array counts{1, 60, 61, 0, segment, segment + 1, 3 * segment + 7};
    const auto check_all = [&](MPI_Comm comm, Backend backend) {
        for (int root = 0; root < size_of(comm); ++root) {
            const auto pick = static_cast<unsigned>(root + size_of(comm));
            compare_rooted(comm, root, counts[pick % 3], backend);
            compare_rooted(comm, root, counts[3 + pick % 4], backend);
        }
        for (const int count : counts) {
            compare_allreduce(comm, count, backend);
        }
    };
    for (const auto mode : tree_modes) {
        start(mode, Placing::cyclic);
        check_all(MPI_COMM_WORLD, trees::backend_of(mode));
        for (int size = 1; 2 * size <= size_of(); ++size) {
            on_both_parts(size, [&](MPI_Comm part) { check_all(part, trees::backend_of(mode)); });
        }
    }
    for (const auto placing : {Placing::block, Placing::one_host}) {
        start(Mode::tree, placing);
        check_all(MPI_COMM_WORLD, Backend::multilevel);
        check_all(MPI_COMM_WORLD, Backend::multilevel);
        expect(placing == Placing::block || mapped_memories() == 1);
    }
}

void large_messages() {
    for (const auto mode : tree_modes) {
        start(mode, Placing::cyclic);
        compare_rooted(MPI_COMM_WORLD, size_of() - 1, 40 * segment + 3, trees::backend_of(mode));
        compare_allreduce(MPI_COMM_WORLD, 40 * segment + 3, trees::backend_of(mode));
    }
    // Too few segments for a chain of 16 hosts.
    for (const auto mode : {Mode::two_level, Mode::tree}) {
        start(mode, Placing::one_each);
        compare_rooted(MPI_COMM_WORLD, size_of() / 2, 5 * segment, trees::backend_of(mode));
        compare_allreduce(MPI_COMM_WORLD, 5 * segment, trees::backend_of(mode));
    }
    // Of 16 ranks, two on one host and one on each of two others. The rest sleep.
    start(Mode::tree, size_of() > 2 ? Placing::block : Placing::one_host);
    const bool takes_part = size_of() <= 2 || (rank_in() >= 3 && rank_in() <= 6);
    MPI_Comm few = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : MPI_UNDEFINED, 0, &few);
    if (takes_part) {
        constexpr int count = (64 << 20) / sizeof(std::uint32_t);
        compare_rooted(few, 1, count, Backend::multilevel);
        compare_allreduce(few, count, Backend::multilevel);
        MPI_Comm_free(&few);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; is_done == 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

// All ranks are on this machine, and so have one clock.
void barriers() {
    const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
    for (const auto mode : tree_modes) {
        start(mode, mode == Mode::tree && size_of() <= 2 ? Placing::one_host : Placing::cyclic);
        for (int round = 0; round < 48; ++round) {  // Shared memory comes in on the way.
            if (rank_in() == round % size_of()) {
                std::this_thread::sleep_for(std::chrono::microseconds(500));
            }
            std::int64_t last_entry = now();
            expect_served(Call::barrier, trees::backend_of(mode),
                          [] { return trees::barrier(MPI_COMM_WORLD); });
            const auto exit = now();
            MPI_Allreduce(MPI_IN_PLACE, &last_entry, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
            expect(exit >= last_entry);
        }
    }
}

void same_bits() {
    std::vector<double> terms;
    for (const auto number : noise(std::size_t{64} * segment / 4)) {
        terms.push_back(std::ldexp(1.0 / (number + 1.0), static_cast<int>(number % 8)));
    }
    const auto digest = [&](int expected_memories) {
        start(Mode::tree, size_of() > 2 ? Placing::cyclic : Placing::one_host);
        const auto both = repeated_sum(terms) ^ repeated_sum({terms.begin(), terms.begin() + 25});
        expect(rank_in() != 0 || mapped_memories() == expected_memories);
        return both;
    };
    const auto with_memory = digest(1);

    // Without room for shared memory, messages must give the same.
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{4096, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, rank_in() == 0 ? &tiny : &usual);
    expect(digest(0) == with_memory);
    setrlimit(RLIMIT_FSIZE, &usual);

    // The maximum of zeros depends on the side of each operand.
    std::vector<double> zeros{rank_in() % 2 == 0 ? 0.0 : -0.0, rank_in() == 0 ? NAN : 1.0};
    trees::allreduce(MPI_IN_PLACE, zeros.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    expect_same_on_all(digest_of(zeros));
    if (rank_in() == 0) {
        std::printf("digest %zx\n", with_memory);
    }
}

}  // namespace checks
