#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <system_error>

#include "cli/commands.h"
#include "cli/doctor/paths.h"
#include "comm/transport/engine_kind.h"
#include "format/location.h"
#include "monitor/core/options.h"
#include "monitor/preload/environment.h"

namespace foamscope::cli {
namespace {

namespace fs = std::filesystem;

struct RunOptions {
    std::string output = format::captures_folder;
    std::array<std::string, monitor::option_table.size()> settings;
    bool reorders = false;
    std::string symbols = "on";
    std::optional<std::string> transport;
    std::vector<std::string> command;
};

void prepend(const char* variable, const std::string& item) {
    const char* rest = std::getenv(variable);
    setenv(variable, (rest == nullptr || *rest == '\0' ? item : item + ":" + rest).c_str(), 1);
}

void preload_monitor() {
    const auto folder = doctor::installation_folder() / "lib";
    const auto library = folder / preload::library_name;
    if (!fs::exists(library)) {
        throw std::runtime_error(library.string() +
                                 ": missing, because this foamscope was built without MPI");
    }
    // LD_PRELOAD has no way to quote a space; LD_LIBRARY_PATH needs none.
    if (library.string().find(' ') == std::string::npos) {
        prepend("LD_PRELOAD", library);
    } else {
        prepend("LD_LIBRARY_PATH", folder);
        prepend("LD_PRELOAD", preload::library_name);
    }
}

// An ELF program that names no dynamic linker never looks at LD_PRELOAD.
bool is_statically_linked(const fs::path& program) {
    std::error_code ignored;
    std::ifstream in(fs::is_regular_file(program, ignored) ? program : "", std::ios::binary);
    ElfW(Ehdr) header{};
    if (!in.read(reinterpret_cast<char*>(&header), sizeof header) ||
        std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return false;
    }
    in.seekg(static_cast<std::streamoff>(header.e_phoff));
    for (unsigned index = 0; index < header.e_phnum; ++index) {
        ElfW(Phdr) segment{};
        if (!in.read(reinterpret_cast<char*>(&segment), sizeof segment) ||
            segment.p_type == PT_INTERP) {
            return false;
        }
    }
    return true;
}

void pass_on_transport(std::optional<std::string> name) {
    if (!name) {
        unsetenv(preload::transport_variable);
        return;
    }
    std::ranges::transform(*name, name->begin(), monitor::in_lower_case);
    if (monitor::option_parsers::is_off(*name)) {
        name = name_of(transport::Mode::native);
    }
    if (!transport::mode_named(*name)) {
        throw std::runtime_error(std::string(preload::transport_flag) +
                                 " must be auto, kmod, cma or native");
    }
    setenv(preload::transport_variable, name->c_str(), 1);
}

void pass_on_symbols(const std::string& setting) {
    const bool is_on = monitor::option_parsers::is_on(setting);
    if (!is_on && !monitor::option_parsers::is_off(setting)) {
        throw std::runtime_error("--symbols must be on or off");
    }
    setenv(preload::symbols_variable, is_on ? "1" : "0", 1);
}

[[noreturn]] void run(RunOptions& options) {
    for (std::size_t index = 0; index < options.settings.size(); ++index) {
        const auto& option = monitor::option_table[index];
        monitor::Options checked;
        if (!option.parse(checked, options.settings[index])) {
            throw std::runtime_error(std::string(option.flag) + " must be " + option.expected);
        }
        // The program may change its directory before it starts MPI.
        if (!checked.topology.empty()) {
            options.settings[index] = fs::absolute(checked.topology);
        }
        setenv(option.variable, options.settings[index].c_str(), 1);
    }
    pass_on_transport(options.transport);
    pass_on_symbols(options.symbols);
    if (options.output.empty()) {
        throw std::runtime_error("--output must name a directory");
    }
    if (options.command.empty()) {
        throw std::runtime_error("no program is named; try: foamscope run -- ./app");
    }
    const auto& program = options.command.front();
    if (is_statically_linked(doctor::program_named(program).value_or(program))) {
        std::cerr << "foamscope: warning: " << program
                  << " is statically linked, so it runs unrecorded.\n";
    }
    preload_monitor();
    setenv(preload::reorder_variable, options.reorders ? "1" : "0", 1);
    setenv(preload::output_variable, fs::absolute(options.output).c_str(), 1);
    setenv(preload::launched_pid_variable, std::to_string(getpid()).c_str(), 1);

    std::vector<char*> arguments;
    arguments.reserve(options.command.size() + 1);
    for (auto& argument : options.command) {
        arguments.push_back(argument.data());
    }
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    throw std::system_error(errno, std::generic_category(), "cannot run " + program);
}

}  // namespace

void add_run(CLI::App& app, const std::vector<std::string>& after_dashes) {
    auto options = std::make_shared<RunOptions>();
    auto* command =
        app.add_subcommand("run", "Record an OpenFOAM program or any MPI program, as it is");
    command->add_option("-o,--output", options->output, "The folder to make the capture in")
        ->type_name("DIR")
        ->capture_default_str();
    for (std::size_t index = 0; index < options->settings.size(); ++index) {
        const auto& option = monitor::option_table[index];
        options->settings[index] = option.fallback;
        command->add_option(option.flag, options->settings[index], option.meaning)
            ->type_name("VALUE")
            ->capture_default_str();
    }
    command
        ->add_option(
            "--symbols", options->symbols,
            "Find OpenFOAM's time steps and solves by the names of its functions: on or off")
        ->type_name("VALUE")
        ->capture_default_str();
    command->add_flag(preload::reorder_flag, options->reorders,
                      "Place the ranks of a virtual topology that is made with reorder=1");
    command
        ->add_option(preload::transport_flag, options->transport,
                     "Copy large messages inside a host with both ranks at once: auto, kmod, cma "
                     "or native (Open MPI 4.1)")
        ->type_name("VALUE");
    command->add_option("program", options->command, "The program and its arguments, after --");
    command->footer(
        "The exit status is the program's.\n\n"
        "Example: it goes inside the launcher, on every rank.\n"
        "  mpirun -n 4 foamscope run -o captures -- ./app input.dat\n"
        "  foamscope report captures\n"
        "  foamscope run -- snappyHexMesh -overwrite");
    command->callback([options, after_dashes] {
        options->command.insert(options->command.end(), after_dashes.begin(), after_dashes.end());
        run(*options);
    });
}

}  // namespace foamscope::cli
