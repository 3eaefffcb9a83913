// An MPI program that checks what arrives. Ranks work in pairs, so their number must be even.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

namespace checks {

void sizes();
void gaps();
void wildcards_and_probes();
void send_modes();
void both_directions();
void crowd();
void receiver_in_collective();
void busy_sender();
void idle_sender();
void collectives();
void one_sided();
void reused_buffers();
void unusual_memory();
void threads();
void beyond_2_gib();

/// These change the process, for the checks that follow.
void forbid_reads();
void forbid_writes();

using Bytes = std::span<std::uint8_t>;
inline constexpr std::size_t mib = std::size_t{1} << 20U;

inline int rank = 0;
inline int ranks = 0;
inline std::size_t max_bytes = 256 * mib;

inline int partner() { return rank ^ 1; }
inline bool sends() { return rank % 2 == 0; }
inline int count_of(Bytes bytes) { return static_cast<int>(bytes.size()); }

void expect(bool holds, const char* what);

/// No two places hold the same eight bytes, nor two seeds.
void fill(Bytes bytes, std::uint64_t seed);
bool holds(Bytes bytes, std::uint64_t seed);

/// For a message that came in one piece: checks it, and notes that an engine is due to have
/// carried it if it is large enough.
void check_arrival(Bytes bytes, std::uint64_t seed);

/// From the even rank of a pair to the odd one, as it is.
void pass(Bytes buffer);
/// The same with fresh data, which is checked.
void pass_fresh(Bytes buffer, std::uint64_t seed);

/// Of this rank's messages so far, by all engines.
std::uint64_t helped_bytes();

}  // namespace checks
