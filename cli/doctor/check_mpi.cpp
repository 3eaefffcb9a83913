// OpenFOAM's Pstream, foamscope and the launcher must all belong to one MPI.
#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/build.h"
#include "cli/doctor/launching.h"
#include "cli/doctor/mpi_name.h"
#include "cli/doctor/tiny_case.h"
#include "mapping/launchers/shell.h"

namespace foamscope::doctor {
namespace {

struct Pstream {
    fs::path file;
    std::optional<fs::path> mpi_file;  // None for the dummy.
    bool is_from_launcher = false;
};

std::optional<Pstream> pstream_in(const Trial& trial) {
    const auto file = trial.library("libPstream");
    if (!trial.succeeded() || !file) {
        return std::nullopt;
    }
    // A preloaded one stands in front of the dummy, which is loaded all the same.
    const auto real = std::ranges::find_if(trial.libraries, [&](const fs::path& path) {
        return path.filename() == file->filename() && path.parent_path().filename() != "dummy";
    });
    if (real == trial.libraries.end()) {
        return Pstream{*file, {}};
    }
    // Last, any vendor's name: bindings and components begin so too.
    for (const char* name : {"libmpi.so", "libmpich.so", "libmpi"}) {
        if (const auto mpi_file = trial.library(name)) {
            return Pstream{*real, mpi_file};
        }
    }
    return Pstream{*real, {}};
}

std::optional<Pstream> find_pstream(Trials& trials) {
    auto pstream = program_named(tiny_solver) ? pstream_in(trials.solve("")) : std::nullopt;
    // A launcher may bring the real one along.
    if (pstream && !pstream->mpi_file && !reason_not_to_launch(trials)) {
        if (auto launched = pstream_in(trials.solve_in_parallel())) {
            launched->is_from_launcher = true;
            return launched;
        }
    }
    return pstream;
}

// conda-forge's package looks for the real one in a folder that it lacks. For such an OpenFOAM,
// the build writes an mpirun that preloads it.
Outcome conda_pstream(const Trials& trials, const std::string& found, const fs::path& lib) {
    const auto ours = program_named("mpirun", {installation_folder() / "libexec/foamscope-launcher",
                                               installation_folder() / "bin"});
    const bool is_in_use = ours && !trials.launcher().empty() &&
                           is_same_file(*ours, program_named(trials.launcher().front()).value());
    if (is_in_use && !trials.options().launches) {
        return {Status::note,
                "OpenFOAM has the dummy Pstream. " + ours->string() +
                    " preloads the real one, which was not tried, because of --no-launch."};
    }
    if (ours && !is_in_use) {
        return {Status::problem, found,
                Mend{"Use the mpirun that preloads the real one",
                     {put_first("PATH", ours->parent_path())}}};
    }
    return {Status::problem, found,
            Mend{"conda-forge's package lacks the folder in which it looks for the real one. This "
                 "adds it to that OpenFOAM",
                 {"ln -s mpich-3.3 " + mapping::shell_word((lib / "sys-mpich").string())}}};
}

Outcome dummy_pstream(const Trials& trials, const fs::path& file) {
    const auto found =
        "OpenFOAM cannot run in parallel: it loads the dummy, " + file.string() + ".";
    const auto lib = file.parent_path().parent_path();
    if (is_present(lib / "mpich-3.3/libPstream.so") && !is_present(lib / "sys-mpich")) {
        return conda_pstream(trials, found, lib);
    }
    if (const auto real = lib / variable("FOAM_MPI"); is_present(real / file.filename())) {
        return {Status::problem, found,
                Mend{"Put the real one before it", {put_first("LD_LIBRARY_PATH", real)}}};
    }
    return {Status::problem, found,
            Mend{"Load your MPI, source OpenFOAM again, and build its Pstream for that",
                 {R"("$WM_PROJECT_DIR"/src/Pstream/Allwmake)"}}};
}

std::optional<MpiName> mpi_of_library(Trials& trials, const fs::path& file) {
    if (was_built(probe_file)) {
        if (const auto& trial = trials.probe({"name", file}); trial.succeeded()) {
            return mpi_named_in(trial.ended.output);
        }
    }
    const auto name = file.filename().string();
    return name == "libmpi.so.40"     ? MpiName{"Open MPI", ""}
           : name.ends_with(".so.12") ? MpiName{"MPICH", ""}
                                      : std::optional<MpiName>();
}

// Another program, such as a site's script, might take --version for something to launch.
std::optional<MpiName> mpi_of_launcher(Trials& trials, const fs::path& program) {
    const auto name = program.filename().string();
    return name.starts_with("mpirun") || name.starts_with("mpiexec")
               ? mpi_named_in(trials.run({program, "--version"}).ended.output)
               : std::nullopt;
}

Mend find_launcher_of(Trials& trials, const MpiName& mpi, const std::optional<Pstream>& pstream) {
    auto folders = folders_in("PATH");
    if (pstream && pstream->mpi_file) {
        folders.push_back(pstream->mpi_file->parent_path().parent_path() / "bin");
    }
    for (const std::string name : {"mpirun", "mpirun.openmpi", "mpirun.mpich"}) {
        for (const auto& folder : folders) {
            const auto program = program_named(name, {folder});
            const auto other = program ? mpi_of_launcher(trials, *program) : std::nullopt;
            if (!other || !other->is_kin_of(mpi)) {
                continue;
            }
            if (name == "mpirun" && trials.options().launcher.empty()) {
                return {"Put its own first", {put_first("PATH", program->parent_path())}};
            }
            return {"Start your runs with its own",
                    {"foamscope doctor --launcher " + mapping::shell_word(program->string())}};
        }
    }
    return {"Load the module of " + mpi.text() + ", or put its bin first on PATH"};
}

// With a blank after it.
std::string sentence_on(const std::string& who, const std::optional<MpiName>& mpi, Facts& fact) {
    fact = mpi ? Facts(mpi->text()) : Facts();
    return fmt::format("{} {}. ", who, mpi ? mpi->text() : "an MPI that was not recognised");
}

Outcome check_launcher(Trials& trials, Facts& facts, std::string found,
                       const std::optional<MpiName>& wanted,
                       const std::optional<Pstream>& pstream) {
    if (trials.launcher().empty()) {
        if (program_named("srun")) {
            return {Status::note, found + "The only launcher is srun, and this is not a job.",
                    Mend{"Let it queue for two tasks",
                         {R"(foamscope doctor --launcher srun --timeout 10m --scratch "$HOME")"}}};
        }
        return {Status::problem, found + "There is no mpirun, mpiexec or srun on PATH.",
                find_launcher_of(trials, wanted.value_or(MpiName{"your MPI", ""}), pstream)};
    }
    const auto program = program_named(trials.launcher().front()).value();
    facts["launcher"] = program.string();
    const auto launchers = mpi_of_launcher(trials, program);
    if (!launchers) {
        return {Status::ok, found + "The launcher is " + program.string() + "."};
    }
    found += sentence_on(program.string() + " belongs to", launchers, facts["launcher_mpi"]);
    if (wanted && !launchers->is_kin_of(*wanted)) {
        return {Status::problem, found + "Each rank would start alone.",
                find_launcher_of(trials, *wanted, pstream)};
    }
    found.pop_back();
    return {Status::ok, found};
}

}  // namespace

Outcome check_mpi(Trials& trials, Facts& facts) {
    const auto pstream = find_pstream(trials);
    std::string found;
    std::optional<MpiName> solvers;
    if (pstream) {
        facts["pstream"] = pstream->file.string();
        if (!pstream->mpi_file) {
            return dummy_pstream(trials, pstream->file);
        }
        solvers = mpi_of_library(trials, *pstream->mpi_file);
        found = sentence_on(pstream->is_from_launcher ? "Only under this launcher, OpenFOAM links"
                                                      : "OpenFOAM links",
                            solvers, facts["pstream_mpi"]);
    }
    if (!was_built(probe_file)) {
        return pstream ? check_launcher(trials, facts, found, solvers, pstream)
                       : left_out_for_want_of_mpi();
    }
    const auto& trial = trials.probe({"name"});
    if (!trial.succeeded()) {
        return {Status::problem, "foamscope's MPI cannot be loaded: " + trial.failure() + ".",
                rebuild("Load the MPI that foamscope was built with. Or keep this one")};
    }
    const auto ours = mpi_named_in(trial.ended.output);
    found += sentence_on("foamscope was built for", ours, facts["foamscope_mpi"]);
    if (solvers && ours && !ours->is_kin_of(*solvers)) {
        return {Status::problem, found + "Parallel runs would go unrecorded.",
                rebuild("Keep this OpenFOAM sourced")};
    }
    return check_launcher(trials, facts, found, solvers ? solvers : ours, pstream);
}

}  // namespace foamscope::doctor
