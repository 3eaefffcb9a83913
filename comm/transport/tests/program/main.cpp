// usage: transport_checks [--max-mib=N] [--forbid-cma] CHECK...
// Prints a line of JSON for each check, with the sums over the ranks.
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <string>

#include "comm/transport/loaded.h"
#include "comm/transport/tests/program/checks.h"

namespace checks {
namespace {

namespace transport = foamscope::transport;

std::atomic<std::uint64_t> failures;
std::atomic<std::uint64_t> due_bytes;

const transport::Status& status() {
    static const transport::Status absent;
    static const auto* loaded = transport::loaded_status();
    return loaded != nullptr ? *loaded : absent;
}

std::uint64_t word_at(std::size_t index, std::uint64_t seed) {
    return ((seed << 32U) + index + 1) * 0x9E3779B97F4A7C15U;
}

std::array<std::uint64_t, 6> counts() {
    const auto& moved = status().moved;
    return {failures, due_bytes, helped_bytes(), moved[0].bytes, moved[1].bytes, moved[2].bytes};
}

std::uint64_t pinned_bytes() {
    std::ifstream lines("/proc/self/status");
    std::string word;
    while (lines >> word && word != "VmPin:") {
    }
    std::uint64_t kib = 0;
    lines >> kib;
    return kib << 10U;
}

void run_and_print(const std::string& name, void (*check)()) {
    const auto before = counts();
    MPI_Barrier(MPI_COMM_WORLD);
    check();
    auto sums = counts();
    for (std::size_t index = 0; index < sums.size(); ++index) {
        sums[index] -= before[index];
    }
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        const auto& from = status().min_bytes;
        std::printf(R"({"check": "%s", "failures": %lu, "due": %lu, "helped": %lu, )"
                    R"("moved": {"kmod-map": %lu, "kmod-copy": %lu, "cma": %lu}, )"
                    R"("measured": %d, "from": [%lu, %lu, %lu], "pinned": %lu})"
                    "\n",
                    name.c_str(), sums[0], sums[1], sums[2], sums[3], sums[4], sums[5],
                    status().is_measured ? 1 : 0, from[0].load(), from[1].load(), from[2].load(),
                    pinned_bytes());
    }
}

}  // namespace

void expect(bool holds, const char* what) {
    if (!holds && ++failures < 10) {
        std::fprintf(stderr, "rank %d: failed: %s\n", rank, what);
    }
}

void fill(Bytes bytes, std::uint64_t seed) {
    const auto words = bytes.size() / 8;
    for (std::size_t index = 0; index < words; ++index) {
        const auto word = word_at(index, seed);
        std::memcpy(&bytes[index * 8], &word, 8);
    }
    for (auto at = words * 8; at < bytes.size(); ++at) {
        bytes[at] = static_cast<std::uint8_t>(word_at(at, seed) >> 56U);
    }
}

bool holds(Bytes bytes, std::uint64_t seed) {
    const auto words = bytes.size() / 8;
    std::uint64_t difference = 0;
    for (std::size_t index = 0; index < words; ++index) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[index * 8], 8);
        difference |= word ^ word_at(index, seed);
    }
    for (auto at = words * 8; at < bytes.size(); ++at) {
        difference |= bytes[at] ^ (word_at(at, seed) >> 56U);
    }
    return difference == 0;
}

void check_arrival(Bytes bytes, std::uint64_t seed) {
    expect(holds(bytes, seed), "the message is what was sent");
    due_bytes += bytes.size() >= transport::default_min_bytes ? bytes.size() : 0;
}

void pass(Bytes buffer) {
    if (sends()) {
        MPI_Send(buffer.data(), count_of(buffer), MPI_BYTE, partner(), 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(buffer.data(), count_of(buffer), MPI_BYTE, partner(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    }
}

void pass_fresh(Bytes buffer, std::uint64_t seed) {
    if (sends()) {
        fill(buffer, seed);
    }
    pass(buffer);
    if (!sends()) {
        check_arrival(buffer, seed);
    }
}

std::uint64_t helped_bytes() {
    std::uint64_t sum = 0;
    for (const auto& moved : status().moved) {
        sum += moved.helped_bytes;
    }
    return sum;
}

}  // namespace checks

int main(int argc, char** argv) try {
    using namespace checks;
#define CHECK(name) \
    { #name, name }
    const std::map<std::string, void (*)()> by_name{CHECK(sizes),
                                                    CHECK(gaps),
                                                    CHECK(wildcards_and_probes),
                                                    CHECK(send_modes),
                                                    CHECK(both_directions),
                                                    CHECK(crowd),
                                                    CHECK(receiver_in_collective),
                                                    CHECK(busy_sender),
                                                    CHECK(idle_sender),
                                                    CHECK(collectives),
                                                    CHECK(one_sided),
                                                    CHECK(reused_buffers),
                                                    CHECK(unusual_memory),
                                                    CHECK(threads),
                                                    CHECK(beyond_2_gib),
                                                    CHECK(forbid_reads),
                                                    CHECK(forbid_writes)};
    std::vector<std::string> names;
    int level = MPI_THREAD_SINGLE;
    for (const std::string argument : std::span(argv + 1, argv + argc)) {
        if (argument.starts_with("--max-mib=")) {
            max_bytes = std::stoul(argument.substr(argument.find('=') + 1)) * mib;
        } else if (argument == "--forbid-cma") {
            forbid_reads();
            forbid_writes();
        } else {
            names.push_back(argument);
            level = argument == "threads" ? MPI_THREAD_MULTIPLE : level;
        }
    }
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (const auto& name : names) {
        run_and_print(name, by_name.at(name));
    }
    MPI_Finalize();
} catch (const std::exception& error) {
    std::fprintf(stderr, "transport_checks: %s\n", error.what());
    return 2;
}
