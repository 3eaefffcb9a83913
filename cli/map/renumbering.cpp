#include "cli/map/renumbering.h"

#include <fmt/core.h>

#include "mapping/launchers/shell.h"
#include "mapping/renumber/new_case.h"

namespace foamscope::cli::map {
namespace {

std::vector<std::string> decomposing_commands(const mapping::DecomposedCase& old,
                                              const std::string& flags) {
    std::vector<std::string> commands;
    commands.reserve(old.regions.size() + 1);
    // -allRegions would need constant/regionProperties, which not every such case has.
    for (const auto& cells : old.regions) {
        commands.push_back(
            "decomposePar" + flags +
            (cells.region.empty() ? "" : " -region " + mapping::shell_word(cells.region)));
    }
    std::error_code ignored;
    if (std::filesystem::exists(old.path / "constant/regionProperties", ignored)) {
        commands.resize(old.regions[0].region.empty() ? 1 : 0);
        commands.push_back("decomposePar" + flags + " -allRegions");
    }
    return commands;
}

void note_times(const mapping::DecomposedCase& old, Notes& notes) {
    if (old.start == mapping::Instance()) {
        notes.emplace_back(
            "The case has no undecomposed fields, so give the new subdomains theirs as before.");
    } else if (old.latest.time > old.start.time) {
        notes.push_back(fmt::format(
            "The new case starts at time {}. To go on from {}, run reconstructPar, set startFrom "
            "to latestTime, and renumber again.",
            old.start.name, old.latest.name));
    }
}

}  // namespace

Renumbering::Renumbering(const Options& options, const Input& input, const Target& target)
    : options_(options), input_(input), target_(target) {
    if (input.case_path.empty()) {
        throw std::runtime_error("--renumber needs a decomposed case; name its directory");
    }
    mapping::check_new_case(*options.output.renumber);
    case_ = mapping::read_cell_subdomains(input.case_path, input.traffic.size());
}

Output Renumbering::write(const mapping::Placement& placement, Notes& notes) const {
    Output output;
    output.new_case = *options_.output.renumber;
    output.new_numbers = mapping::new_numbers(target_.present, placement);
    output.is_written = !options_.output.dry_run;
    if (output.is_written) {
        mapping::write_new_case(case_, output.new_numbers, output.new_case);
    }

    const auto path = (output.new_case.starts_with('-') ? "./" : "") + output.new_case;
    const std::string handler = case_.is_collated ? " -fileHandler collated" : "";
    const auto& hostfile = options_.machine.hostfile;
    output.commands = decomposing_commands(case_, case_words(path) + handler);
    output.commands.push_back(
        fmt::format("mpirun -n {}{} {}{}", case_.subdomains,
                    hostfile ? " -hostfile " + mapping::shell_word(*hostfile) : "",
                    program_words(options_.output, input_, path, notes),
                    options_.output.program.empty() ? handler : ""));
    notes.emplace_back(target_.job ? "Start the new case with the launcher, hosts and flags of the "
                                     "recorded run: the numbers fit its placement."
                                   : "The numbers fit a launcher that fills host after host, core "
                                     "after core.");
    if (std::filesystem::absolute(path).string().find_first_of(" \t\n'\"") != std::string::npos) {
        notes.emplace_back(
            "OpenFOAM refuses a path with a space or a quote, so move the new case.");
    }
    note_times(case_, notes);
    return output;
}

}  // namespace foamscope::cli::map
