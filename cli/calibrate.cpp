#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>

#include "cli/commands.h"
#include "cli/doctor/paths.h"

namespace foamscope::cli {
namespace {

struct CalibrateOptions {
    std::string output = "machine.json";
    std::string topology;
    bool json = false;
};

// This program links no MPI, so that it runs where there is none.
[[noreturn]] void start_calibration(const CalibrateOptions& options) {
    const auto program = doctor::installation_folder() / "libexec/foamscope-calibrate";
    if (!std::filesystem::exists(program)) {
        throw std::runtime_error(program.string() +
                                 ": missing, because this foamscope was built without MPI");
    }
    execl(program.c_str(), program.c_str(), options.output.c_str(), options.topology.c_str(),
          options.json ? "json" : "text", nullptr);
    throw std::system_error(errno, std::generic_category(), "cannot run " + program.string());
}

}  // namespace

void add_calibrate(CLI::App& app) {
    auto options = std::make_shared<CalibrateOptions>();
    auto* command = app.add_subcommand(
        "calibrate", "Measure memory bandwidth and links, for predict and report");
    command->add_option("-o,--output", options->output, "The machine file to write")
        ->type_name("FILE")
        ->capture_default_str();
    command
        ->add_option("--topology", options->topology,
                     "Slurm's topology.conf or a site file, to measure each level of switches")
        ->type_name("FILE");
    command->add_flag("--json", options->json, "Print the machine file in place of tables");
    command->footer(
        "Example: it goes inside the launcher, with a rank on each core of two or more idle\n"
        "hosts. Without a launcher, it measures this host's memory alone.\n"
        "  mpirun -n 8 foamscope calibrate -o machine.json\n"
        "  foamscope predict --machine machine.json pitzDaily");
    command->callback([options] { start_calibration(*options); });
}

}  // namespace foamscope::cli
