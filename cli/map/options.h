// The flags of `foamscope map`, as the user typed them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace foamscope::cli::map {

using Typed = std::optional<std::string>;

struct TrafficOptions {
    Typed path;
    Typed by;
    Typed steps;
    Typed time;
    Typed graph;
    Typed graph_format;
};

struct MachineOptions {
    Typed hostfile;
    Typed nodes;
    Typed cores;
    std::vector<std::string> hwloc;
    bool all_cores = false;
    Typed topology;
    Typed hierarchy;
    Typed mesh;
    Typed torus;
    Typed graph;
    Typed distances;

    [[nodiscard]] bool has_fabric() const { return mesh || torus || graph; }
    [[nodiscard]] bool has_shape() const { return hierarchy || has_fabric(); }
};

struct SearchOptions {
    Typed strategy;
    std::string effort = "normal";
    std::string seed = "1";
    Typed threads;
    bool compare = false;
};

struct OutputOptions {
    Typed launcher;
    Typed file;
    Typed renumber;
    bool force = false;
    bool dry_run = false;
    std::vector<std::string> program;
};

struct Options {
    TrafficOptions traffic;
    MachineOptions machine;
    SearchOptions search;
    OutputOptions output;
    bool json = false;
};

/// Does the whole command.
void run(const Options& options);

}  // namespace foamscope::cli::map
