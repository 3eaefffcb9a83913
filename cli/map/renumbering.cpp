#include "cli/map/renumbering.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>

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

// With counts, since launchers read bare names each in their own way.
std::string host_words(const MachineOptions& options, const Target& target) {
    const auto& machine = target.machine;
    if (target.job || machine.hosts.empty()) {
        return options.hostfile ? " -hostfile " + mapping::shell_word(*options.hostfile) : "";
    }
    std::vector<std::uint32_t> ranks(machine.hosts.size());
    for (const auto slot : target.present) {
        ++ranks[machine.slots[slot].host];
    }
    std::string list;
    for (std::size_t host = 0; host < ranks.size(); ++host) {
        if (ranks[host] > 0) {
            list +=
                fmt::format("{}{}:{}", list.empty() ? "" : ",", machine.hosts[host], ranks[host]);
        }
    }
    return " -host " + mapping::shell_word(list);
}

bool has_reference_cell(const mapping::DecomposedCase& old) {
    return std::ranges::any_of(old.regions, [&](const auto& cells) {
        std::ifstream file(old.path / "system" / cells.region / "fvSolution");
        const std::istream_iterator<std::string> words(file);
        return std::any_of(words, {}, [](const auto& word) { return word.ends_with("RefCell"); });
    });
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
    auto program = program_words(options_.output, input_, path, notes);
    // Without it, the command would solve the original case.
    if (program.find(" -case ") == std::string::npos) {
        program += case_words(path);
    }
    output.commands = decomposing_commands(case_, case_words(path) + handler);
    output.commands.push_back(
        fmt::format("mpirun -n {}{} {}{}", case_.subdomains, host_words(options_.machine, target_),
                    program, program.find(" -fileHandler ") == std::string::npos ? handler : ""));
    notes.emplace_back(target_.job ? "Start the new case with the launcher, hosts and flags of the "
                                     "recorded run: the numbers fit its placement."
                                   : "The numbers fit a launcher that fills host after host, core "
                                     "after core.");
    if (std::filesystem::absolute(path).string().find_first_of(" \t\n'\"") != std::string::npos) {
        notes.emplace_back(
            "OpenFOAM refuses a path with a space or a quote, so move the new case.");
    }
    note_times(case_, notes);
    if (output.new_numbers[0] != 0 && has_reference_cell(case_)) {
        notes.emplace_back(
            "fvSolution has a reference cell, such as pRefCell. That is a cell of rank 0, which "
            "now has another subdomain, so results may change. pRefPoint stays in its place.");
    }
    return output;
}

}  // namespace foamscope::cli::map
