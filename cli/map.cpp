#include <memory>

#include "cli/commands.h"
#include "cli/map/options.h"
#include "mapping/strategies/strategies.h"

namespace foamscope::cli {
namespace {

// Adds options under one heading of --help.
struct FlagGroup {
    CLI::App& command;
    std::string title;

    CLI::Option* value(const char* name, const char* type, auto& target, const std::string& help) {
        return command.add_option(name, target, help)->type_name(type)->group(title);
    }
    CLI::Option* flag(const char* name, bool& target, const char* help) {
        return command.add_flag(name, target, help)->group(title);
    }
};

void add_traffic_flags(FlagGroup group, map::TrafficOptions& options) {
    auto* by = group.value("--by", "WEIGHT", options.by,
                           "A capture's bytes (the default), messages or time; or a decomposed "
                           "case's faces (the default without a capture)");
    auto* graph = group.value("--graph", "FILE", options.graph,
                              "Take the traffic from a METIS, Scotch or Matrix Market file");
    graph->excludes(by);
    group
        .value("--graph-format", "NAME", options.graph_format,
               "metis, scotch or matrix-market; by default the content decides")
        ->needs(graph);
    group.value("--steps", "A:B", options.steps, "Only these time steps of the capture");
    group.value("--time", "A:B", options.time, "Only this simulated time of the capture");
}

void add_machine_flags(FlagGroup group, map::MachineOptions& options) {
    auto* hostfile = group.value("--hostfile", "FILE", options.hostfile,
                                 "Hosts and slots: Open MPI's, Hydra's, or PBS's node file");
    group.value("--nodes,--nodelist", "LIST", options.nodes, "Hosts as Slurm lists them: n[01-16]")
        ->excludes(hostfile);
    group.value("--cores", "N", options.cores, "The cores of each host: 16, or 16(x2),8");
    auto* hwloc = group.value("--hwloc", "[HOSTS=]FILE", options.hwloc,
                              "lstopo's XML, for all hosts or for some; may be repeated");
    hwloc->allow_extra_args(false);
    group.flag("--all-cores", options.all_cores,
               "Use every core of the capture's hosts, not only those that the job had");
    auto* topology = group.value("--topology", "FILE", options.topology,
                                 "The switches above the hosts: topology.conf or a site file");
    group
        .value("--hierarchy", "A:B:...", options.hierarchy,
               "A regular tree, innermost level first; with the next three, each vertex's")
        ->excludes(hwloc, topology);
    auto* mesh = group.value("--mesh", "AxBx...", options.mesh, "Hosts on a grid of links");
    mesh->excludes(topology);
    auto* torus = group.value("--torus", "AxBx...", options.torus, "The same, with wrapped ends");
    torus->excludes(topology, mesh);
    group
        .value("--machine-graph", "FILE", options.graph,
               "Any network: edges weigh their length, vertices their slots (0 for a switch)")
        ->excludes(topology, mesh, torus);
    group.value("--distances", "A:B:...", options.distances,
                "The distance at each level of any machine, innermost first");
}

void add_search_flags(FlagGroup group, map::SearchOptions& options) {
    std::string names;
    for (const auto& strategy : mapping::strategies()) {
        names += (names.empty() ? "" : ", ") + std::string(strategy.name);
    }
    group.value("--strategy", "NAME", options.strategy, names + " (the default)");
    group.flag("--compare", options.compare, "Also try every other strategy, and table them");
    group.value("--effort", "LEVEL", options.effort, "quick, normal or thorough")
        ->capture_default_str();
    group.value("--seed", "N", options.seed, "The same seed gives the same placement")
        ->capture_default_str();
    group.value("--threads", "N", options.threads, "By default one for each core, up to 8");
}

void add_output_flags(FlagGroup group, map::Options& all) {
    auto& options = all.output;
    auto* launcher = group.value("--launcher", "NAME", options.launcher,
                                 "openmpi4, openmpi5, hydra, slurm or cray; by default that of "
                                 "the capture's MPI");
    auto* file = group.value("-o,--output", "FILE", options.file,
                             "The launcher's file; by default a new one in this directory");
    group.flag("--force", options.force, "Let --output replace files")->needs(file);
    group
        .value("--renumber", "DIR", options.renumber,
               "For any launcher: make a new case, whose subdomains are numbered to fit")
        ->excludes(launcher, file);
    group.flag("--dry-run", options.dry_run, "Write no file");
    group.flag("--json", all.json, "Print JSON");
}

}  // namespace

void add_map(CLI::App& app, const std::vector<std::string>& after_dashes) {
    auto options = std::make_shared<map::Options>();
    options->output.program = after_dashes;
    auto* command = app.add_subcommand("map", "Work out which rank should run on which core");
    command->add_option("case", options->traffic.path,
                        "A case, capture directory or capture file; by default the current "
                        "directory");
    add_traffic_flags({*command, "Traffic"}, options->traffic);
    add_machine_flags({*command, "Machine (by default the capture's)"}, options->machine);
    add_search_flags({*command, "Search"}, options->search);
    add_output_flags({*command, "Output"}, *options);
    command->footer(
        "What follows \"--\" is the program for the printed command.\n\n"
        "Examples:\n"
        "  foamscope map motorBike\n"
        "  foamscope map motorBike --nodes 'n[1-4]' --cores 16 --launcher slurm\n"
        "  foamscope map motorBike --renumber motorBike-renumbered\n"
        "  foamscope map --graph grid.graph --hierarchy 8:8:64 --distances 1:10:100 --compare");
    command->callback([options] { map::run(*options); });
}

}  // namespace foamscope::cli
