// generate_capture [FLAG...] DIRECTORY
#include <getopt.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "analysis/tests/generator/generator.h"

namespace {

using foamscope::generator::Options;

struct Flag {
    const char* name;
    std::variant<std::uint32_t*, std::optional<std::uint32_t>*, double*, bool*> target;
    double least;
    double most;
    const char* help;
};

std::vector<Flag> flags_of(Options& to) {
    return {
        {"ranks", &to.ranks, 1, 1e6, "ranks"},
        {"steps", &to.steps, 1, 1e7, "steps"},
        {"ranks-per-host", &to.ranks_per_host, 1, 1e6, "ranks on each host"},
        {"cores-per-host", &to.cores_per_host, 1, 1e6, "cores of each host; changes no time"},
        {"cells", &to.cells, 1, 1e8, "mean cells for each rank"},
        {"iterations", &to.iterations, 1, 500, "mean iterations of the pressure solver"},
        {"write-interval", &to.write_interval, 1, 1e9, "steps from one write to the next"},
        {"trace-interval", &to.trace_interval, 0, 1e9, "steps from one trace to the next; 0: none"},
        {"seed", &to.seed, 0, 1e9, "seed of the noise"},
        {"latency", &to.latency_us, 0, 1e6, "microseconds between hosts; a quarter within one"},
        {"bandwidth", &to.bandwidth_gb_s, 1e-4, 1e6, "GB/s of each message"},
        {"noise", &to.noise, 0, 1, "most that a piece of work strays, as a share"},
        {"imbalance", &to.imbalance, 0, 1, "cells go from 1-X to 1+X times the mean, by rank"},
        {"refinement", &to.refinement, 0, 100, "share of cells that a quarter of the ranks gain"},
        {"growth", &to.growth, 0, 100, "share by which a cell's work grows over the run"},
        {"leak", &to.leak_mb, 0, 1e6, "MB by which each rank's memory grows over the run"},
        {"slow-host", &to.slow_host, 0, 1e6, "number of a host that computes slowly"},
        {"slow-rank", &to.slow_rank, 0, 1e6, "a rank that computes slowly"},
        {"slowdown", &to.slowdown, 0.01, 100, "how many times as long those two take"},
        {"clock-offset", &to.clock_offset_s, 0, 1e6, "most seconds between two hosts' clocks"},
        {"clock-drift", &to.clock_drift_ppm, 0, 1e4, "most ppm between their rates"},
        {"unbound", &to.unbound, 0, 0, "let ranks move between cores; changes no time"},
    };
}

double number_of(const Flag& flag, const char* text, bool is_whole) {
    char* end = nullptr;
    const double value = std::strtod(text, &end);
    if (end == text || *end != '\0' || !(value >= flag.least && value <= flag.most) ||
        (is_whole && value != std::floor(value))) {
        throw std::invalid_argument(std::string("--") + flag.name + " cannot be " + text);
    }
    return value;
}

void set(const Flag& flag, const char* text) {
    std::visit(
        [&]<typename T>(T* target) {
            if constexpr (std::is_same_v<T, bool>) {
                *target = true;
            } else if constexpr (std::is_same_v<T, double>) {
                *target = number_of(flag, text, false);
            } else {
                *target = static_cast<std::uint32_t>(number_of(flag, text, true));
            }
        },
        flag.target);
}

void print_usage(std::FILE* out) {
    std::fputs(
        "Writes a generated capture of a simpleFoam run.\n"
        "usage: generate_capture [FLAG...] DIRECTORY\n",
        out);
    Options defaults;
    for (const auto& flag : flags_of(defaults)) {
        std::fprintf(out, "  --%-16s %s", flag.name, flag.help);
        if (const auto* whole = std::get_if<std::uint32_t*>(&flag.target)) {
            std::fprintf(out, " (%u)", **whole);
        } else if (const auto* real = std::get_if<double*>(&flag.target)) {
            std::fprintf(out, " (%g)", **real);
        }
        std::fputc('\n', out);
    }
    std::fputs("Example:\n  generate_capture --ranks 256 --slow-host 1 slow\n", out);
}

int run(int argc, char** argv) {
    Options options;
    const auto flags = flags_of(options);
    std::vector<option> table;
    table.reserve(flags.size() + 2);
    for (const auto& flag : flags) {
        const bool is_switch = std::holds_alternative<bool*>(flag.target);
        table.push_back({flag.name, is_switch ? no_argument : required_argument, nullptr, 0});
    }
    table.push_back({"help", no_argument, nullptr, 'h'});
    table.push_back({});
    int index = 0;
    int found = 0;
    while ((found = getopt_long(argc, argv, "h", table.data(), &index)) == 0) {
        set(flags[static_cast<std::size_t>(index)], optarg);
    }
    if (found != -1 || optind + 1 != argc) {
        print_usage(found == 'h' ? stdout : stderr);
        return found == 'h' ? 0 : 2;
    }
    generate_capture(options, argv[optind]);
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "generate_capture: %s\n", error.what());
        return 2;
    }
}
