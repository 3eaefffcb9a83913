// Writes the capture of a simpleFoam run that never took place: for runs too large for the machine
// at hand, and for faults that it cannot have. Its run fact `generated` says so.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace foamscope::generator {

/// The defaults make a healthy run. Equal options give equal bytes.
struct Options {
    std::uint32_t ranks = 8;
    std::uint32_t steps = 100;
    std::uint32_t ranks_per_host = 128;
    std::uint32_t cores_per_host = 128;
    std::uint32_t cells = 20'000;  ///< The mean for one rank.
    std::uint32_t iterations = 6;  ///< The mean for the pressure.
    std::uint32_t write_interval = 100;
    std::uint32_t trace_interval = 50;  ///< The first three steps are traced too; 0 for none.
    std::uint32_t seed = 1;
    double latency_us = 2;       ///< Between hosts; within one it is a quarter of this.
    double bandwidth_gb_s = 10;  ///< For each message.
    double noise = 0.02;         ///< The most that a piece of work strays from its mean.
    double imbalance = 0;        ///< Cells go from 1 - this to 1 + this times the mean, by rank.
    double refinement = 0;       ///< The share of cells that the last quarter of ranks gains.
    double growth = 0;           ///< The share by which the work for a cell grows over the run.
    double leak_mb = 0;          ///< What each rank's memory grows by over the run.
    std::optional<std::uint32_t> slow_host;
    std::optional<std::uint32_t> slow_rank;
    double slowdown = 1.5;         ///< Of those two.
    double clock_offset_s = 1000;  ///< The most that two hosts' clocks differ by.
    double clock_drift_ppm = 5;    ///< The same for their rates.
    bool unbound = false;
};

/// Makes `directory`, and one file in it for each host. Throws std::runtime_error if that fails,
/// or the directory has anything in it.
void generate_capture(const Options& options, const std::filesystem::path& directory);

}  // namespace foamscope::generator
