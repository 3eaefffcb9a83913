// An MPI program that says, beside each call, what it expects the monitor to count.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

struct Expectation {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
};

struct Script {
    int rank = 0;
    int size = 0;
    int next = 0;
    int previous = 0;
    std::vector<int> out = std::vector<int>(4096);
    std::vector<int> in = std::vector<int>(4096);
    std::map<std::string, Expectation> calls;
    std::map<int, Expectation> peers;

    void expect(const std::string& call, int bytes) {
        ++calls[call].count;
        calls[call].bytes += static_cast<std::uint64_t>(bytes);
    }

    /// Returns `bytes`.
    int to(int world_rank, int bytes) {
        ++peers[world_rank].count;
        peers[world_rank].bytes += static_cast<std::uint64_t>(bytes);
        return bytes;
    }
};

#define CALL(bytes, name, ...) (s.expect("MPI_" #name, bytes), MPI_##name(__VA_ARGS__))

void run_point_to_point(Script& s);
void run_collectives(Script& s);
