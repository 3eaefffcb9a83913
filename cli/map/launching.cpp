#include "cli/map/launching.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "cli/flag.h"
#include "cli/output_file.h"

namespace foamscope::cli::map {
namespace {

namespace fs = std::filesystem;

std::string version_of_mpirun() {
    // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
    FILE* pipe = popen("mpirun --version 2>/dev/null </dev/null", "r");
    if (pipe == nullptr) {
        return {};
    }
    std::string text(200, '\0');
    text.resize(std::fread(text.data(), 1, text.size(), pipe));
    pclose(pipe);
    return text;
}

const mapping::Launcher& launcher_named(const std::string& name) {
    const Flag flag{"--launcher", name == "mpich" ? "hydra" : name == "srun" ? "slurm" : name};
    if (name != "openmpi") {
        return flag.named(mapping::launchers());
    }
    const auto* found = mapping::launcher_for(version_of_mpirun());
    return found != nullptr && found->name.starts_with(name) ? *found : mapping::launchers()[0];
}

const mapping::Launcher& usual_launcher(const Options& options, const Input& input,
                                        std::string& guess) {
    const auto mpi = input.run ? analysis::fact(input.run->profile.run, "mpi") : std::nullopt;
    if (const auto* recorded = mpi ? mapping::launcher_for(*mpi) : nullptr) {
        return *recorded;
    }
    if (options.machine.nodes) {
        guess = "The launcher is taken to be Slurm, whose node list this is";
        return launcher_named("slurm");
    }
    const auto* installed = mapping::launcher_for(version_of_mpirun());
    guess = installed != nullptr ? "The launcher is that of the mpirun on your PATH"
                                 : "Nothing tells which launcher you use";
    return installed != nullptr ? *installed : mapping::launchers()[0];
}

// Whether writing it would lose something.
bool is_in_the_way(const mapping::LauncherFile& file) {
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(file.path, ignored))) {
        return false;
    }
    if (!fs::is_regular_file(file.path, ignored) ||
        fs::file_size(file.path, ignored) != file.text.size()) {
        return true;
    }
    std::string text(file.text.size(), '\0');
    std::ifstream(file.path, std::ios::binary)
        .read(text.data(), static_cast<std::streamsize>(text.size()));
    return text != file.text;
}

// The ranks of a solver that shared its job with another program are not the launcher's.
void check_numbering(const Target& target) {
    const auto& ranks = target.job ? target.job->world_ranks : std::vector<std::uint32_t>();
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
        if (ranks[rank] != rank) {
            throw std::runtime_error(
                "the solver was one of several programs in its job, and a launcher's file must "
                "place them all; use --renumber");
        }
    }
}

}  // namespace

Launching::Launching(const Options& options, const Input& input, const Target& target)
    : options_(options.output), input_(input), target_(target) {
    if (!options_.launcher && !options_.file && target.machine.hosts.empty()) {
        return;
    }
    launcher_ = options_.launcher ? &launcher_named(*options_.launcher)
                                  : &usual_launcher(options, input, guess_);
    std::error_code ignored;
    names_file_ = options_.file && !fs::is_directory(*options_.file, ignored);
    file_ = names_file_ ? *options_.file
                        : (fs::path(options_.file.value_or("")) / launcher_->usual_file).string();
    if (file_ == "-") {
        throw std::runtime_error("--output: a launcher needs a file, not standard output");
    }
    // Lest the command take it for a flag.
    file_.insert(0, file_.starts_with('-') ? "./" : "");
    if (!options_.dry_run && (names_file_ || !fs::exists(file_, ignored))) {
        check_output(file_);
    }
}

// A job that waits in a queue may need an earlier file, so the usual name takes a number.
mapping::Launch Launching::launch_of(const mapping::Placement& placement) const {
    check_numbering(target_);
    for (unsigned attempt = 0;; ++attempt) {
        auto launch =
            launcher_->launch({target_.machine, placement,
                               attempt == 0 ? file_ : fmt::format("{}.{}", file_, attempt)});
        const auto taken = std::ranges::find_if(launch.files, is_in_the_way);
        if (taken == launch.files.end() || (names_file_ && options_.force)) {
            return launch;
        }
        if (names_file_) {
            throw std::runtime_error("cannot write " + taken->path +
                                     ": it exists; name another file, or add --force");
        }
    }
}

Output Launching::write(const mapping::Placement& placement, Notes& notes) const {
    Output output;
    if (launcher_ == nullptr) {
        return output;
    }
    mapping::Launch launch;
    try {
        launch = launch_of(placement);
    } catch (const std::runtime_error& error) {
        if (options_.launcher || options_.file) {
            throw;
        }
        notes.push_back(fmt::format("No file is written: {}.", error.what()));
        return output;
    }

    output.launcher = launcher_;
    output.is_written = !options_.dry_run;
    for (const auto& file : launch.files) {
        if (output.is_written) {
            check_output(file.path);
        }
        output.files.push_back(file.path);
    }
    for (const auto& file : launch.files) {
        if (output.is_written) {
            write_output(file.path, [&](std::ostream& out) { out << file.text; });
        }
    }
    if (!guess_.empty()) {
        notes.push_back(guess_ + "; --launcher names another.");
    }
    notes.insert(notes.end(), launch.notes.begin(), launch.notes.end());
    output.commands.push_back(launch.command + " " +
                              program_words(options_, input_, input_.case_path, notes));
    return output;
}

}  // namespace foamscope::cli::map
