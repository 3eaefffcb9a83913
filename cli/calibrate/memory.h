// The memory bandwidth of one host, by the number of its cores at work.
#pragma once

#include <mpi.h>

#include <vector>

#include "analysis/calibration.h"

namespace foamscope::calibrate {

struct MemoryRates {
    std::vector<analysis::MemoryRate> rates;
    bool was_disturbed = false;  ///< Even in the best trial of some count, cores were taken away.
};

/// The bytes that the arrays of all cores have together: far more than the caches, if so much is
/// free.
std::uint64_t stream_bytes(std::uint64_t cache_bytes, std::uint32_t cores);

/// Collective over the ranks of one host, which are in the order of their cores; at most `most` of
/// them work at once, spread evenly. The result is the same on all.
MemoryRates measure_with_ranks(MPI_Comm host, std::uint32_t most, std::uint64_t bytes);

/// The same without a launcher, with a thread on each of these processors.
MemoryRates measure_with_threads(const std::vector<std::uint32_t>& cpus, std::uint64_t bytes);

}  // namespace foamscope::calibrate
