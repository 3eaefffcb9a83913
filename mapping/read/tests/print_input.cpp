// Prints what a reader makes of a file, for the tests that need other programs to write it.
#include <fmt/core.h>

#include <cstdio>

#include "mapping/read/read.h"

namespace {

using namespace foamscope::mapping;

void print(const Graph& graph) {
    for (const auto load : graph.loads()) {
        fmt::print("load {}\n", load);
    }
    for (const auto& edge : graph.edges()) {
        fmt::print("edge {} {} {}\n", edge.from, edge.to, edge.weight);
    }
}

void print_numbers(const std::string& name, const std::vector<std::uint32_t>& numbers) {
    fmt::print("{}", name);
    for (const auto number : numbers) {
        fmt::print(" {}", number);
    }
    fmt::print("\n");
}

void print_as(std::string_view kind, const std::filesystem::path& path) {
    if (kind == "hwloc") {
        for (const auto& core : read_hwloc_xml(path)) {
            print_numbers(fmt::format("core {} {} {} {} cpus", core.index, core.socket, core.memory,
                                      core.cache),
                          core.cpus);
        }
    } else if (kind == "hostfile") {
        for (const auto& host : read_hostfile(path)) {
            print_numbers(host.name, std::vector(host.slots ? 1 : 0, host.slots.value_or(0)));
        }
    } else if (kind == "switches") {
        for (const auto& [host, groups] : read_switches(path).groups) {
            print_numbers(host, groups);
        }
    } else {
        print(kind == "case" ? read_decomposed_case(path) : read_graph(path));
    }
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::fputs("usage: print_input graph|case|hwloc|hostfile|switches PATH\n", stderr);
        return 2;
    }
    try {
        print_as(arguments[1], arguments[2]);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
    return 0;
}
