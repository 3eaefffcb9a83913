#include "cli/doctor/trials.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "analysis/load.h"
#include "analysis/render/words.h"
#include "cli/doctor/build.h"
#include "cli/doctor/launching.h"
#include "cli/doctor/tiny_case.h"
#include "mapping/read/lines.h"

namespace foamscope::doctor {
namespace {

// From a cold network file system, loading OpenFOAM's libraries alone takes many seconds.
constexpr double least_local_limit_s = 30;
constexpr const char* linker_log = "linker";

// Launchers and the dynamic linker say what matters first, between rules of dashes.
std::string first_paragraph(std::string_view output) {
    constexpr std::size_t longest = 300;
    std::string text;
    for (const auto line : analysis::lines_of(output.substr(0, 4096))) {
        if (line.find_first_not_of("-= \t\r") != std::string_view::npos) {
            text.append(text.empty() ? "" : " ").append(mapping::trimmed(line));
        } else if (!text.empty()) {
            break;
        }
    }
    return text.substr(0, longest);
}

fs::path scratch_stem(const std::string& given) {
    // OpenFOAM refuses a case whose path has a space.
    const auto usual = variable("TMPDIR");
    const auto fallback = usual.empty() || usual.find(' ') != std::string::npos ? "/tmp" : usual;
    return fs::absolute(given.empty() ? fallback : given) / "foamscope-doctor";
}

// The dynamic linker's own record holds through wrapper scripts, RPATH, LD_PRELOAD and dlopen.
Words traced_solver(const fs::path& folder) {
    return {"env", "LD_DEBUG=files", "LD_DEBUG_OUTPUT=" + (folder / linker_log).string(),
            program_named(tiny_solver).value()};
}

Trial with_traces(Trial trial, const fs::path& folder) {
    constexpr std::string_view mark = "calling init: ";
    for (const auto& entry : fs::directory_iterator(folder)) {
        std::ifstream log(entry.path().stem() == linker_log ? entry.path() : "");
        for (std::string line; std::getline(log, line);) {
            if (const auto at = line.find(mark); at != std::string::npos) {
                trial.libraries.push_back(
                    fs::path(line.substr(at + mark.size())).lexically_normal());
            }
        }
    }
    try {
        trial.capture = analysis::load_profile(folder);
    } catch (const std::runtime_error&) {
        // The checks say what it means that nothing was recorded.
    }
    return trial;
}

}  // namespace

bool Trial::says(std::string_view text) const { return after(text).has_value(); }

std::optional<std::string> Trial::after(std::string_view text) const {
    const auto at = ended.output.find(text);
    if (at == std::string::npos) {
        return std::nullopt;
    }
    const auto rest = std::string_view(ended.output).substr(at + text.size());
    return std::string(mapping::trimmed(rest.substr(0, rest.find('\n'))));
}

long Trial::number_after(std::string_view text) const {
    return std::strtol(after(text).value_or("").c_str(), nullptr, 10);
}

std::optional<std::string> Trial::line_below(std::string_view text) const {
    const auto at = std::min(ended.output.find(text), ended.output.size());
    const auto lines = analysis::lines_of(std::string_view(ended.output).substr(at));
    return lines.size() < 2 ? std::nullopt : std::optional(std::string(mapping::trimmed(lines[1])));
}

std::string Trial::failure() const {
    if (ended.ending == tune::Ending::late) {
        return fmt::format("it had not ended after {:g} s, and was stopped", limit_s);
    }
    // After OpenFOAM's banner, the cause is at the end.
    auto text =
        says("FOAM FATAL") || says("F ield") ? ended.cause() : first_paragraph(ended.output);
    text.erase(text.find_last_not_of(".: ") + 1);
    return text.empty() ? fmt::format("exit status {}", ended.status) : text;
}

std::optional<fs::path> Trial::library(std::string_view name) const {
    const auto found = std::ranges::find_if(libraries, [&](const fs::path& path) {
        return path.filename().string().starts_with(name);
    });
    return found == libraries.end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string> Trial::warning() const {
    for (const char* mark : {"foamscope: warning: ", "Warning : foamScope: "}) {
        if (auto text = after(mark)) {
            return text;
        }
    }
    return std::nullopt;
}

Trials::Trials(const Options& options)
    : options_(options),
      launcher_(launcher_for(options.launcher)),
      scratch_(scratch_stem(options.scratch)) {
    // A launcher that is stopped leaves its files there. A named folder may be on a network file
    // system, where MPI's shared memory must not go.
    if (options.scratch.empty()) {
        setenv("TMPDIR", folder().c_str(), 1);
    }
}

// Removal stops at a file that another process has just removed. The workspace then tries again.
Trials::~Trials() {
    std::error_code ignored;
    fs::remove_all(folder(), ignored);
}

const Trial& Trials::once(const Words& key, const std::function<Trial(const fs::path&)>& make) {
    if (!done_.contains(key)) {
        const auto place = folder() / ("trial" + std::to_string(++folders_));
        fs::create_directory(place);
        done_.emplace(key, make(place));
    }
    return done_.at(key);
}

Trial Trials::run_in(const fs::path& folder, const Words& words) const {
    const double limit_s = std::max(options_.timeout_s, least_local_limit_s);
    return {tune::run_job({words, folder, tune::now_s() + limit_s}), limit_s};
}

Trial Trials::launch_in(const fs::path& folder, const Words& program) {
    auto words = launcher_;
    // A rank on a host without the folder must not write its capture elsewhere.
    words.insert(
        words.end(),
        {"/bin/sh", "-c", fmt::format(R"(cd "$0" && exec "$@"; echo {}; exit 1)", folder_is_unseen),
         folder});
    words.insert(words.end(), program.begin(), program.end());
    Trial trial{tune::run_job({words, folder, tune::now_s() + options_.timeout_s}),
                options_.timeout_s};
    has_hung_ = has_hung_ || trial.ended.ending == tune::Ending::late;
    return with_traces(std::move(trial), folder);
}

const Trial& Trials::run(const Words& words) {
    return once(words, [&](const fs::path& place) { return run_in(place, words); });
}

const Trial& Trials::probe(Words arguments) {
    arguments.insert(arguments.begin(), installation_folder() / probe_file);
    return run(arguments);
}

const Trial& Trials::solve(const std::string& functions) {
    return once({"(serial)", functions}, [&](const fs::path& place) {
        write_tiny_case(place, functions, false);
        return with_traces(run_in(place, traced_solver(place)), place);
    });
}

const Trial& Trials::solve_under_run() {
    const Words words{fs::read_symlink("/proc/self/exe"), "run", "--", tiny_solver};
    return once(words, [&](const fs::path& place) {
        write_tiny_case(place, "", false);
        return with_traces(run_in(place, words), place);
    });
}

const Trial& Trials::solve_in_parallel() {
    return once({"(parallel)"}, [&](const fs::path& place) {
        const bool records = was_built(function_object_file) && solve(monitor_entry).capture;
        write_tiny_case(place, records ? monitor_entry : "", true);
        auto program = traced_solver(place);
        program.emplace_back("-parallel");
        return launch_in(place, program);
    });
}

const Trial& Trials::record_ranks(const Words& flags) {
    Words program{fs::read_symlink("/proc/self/exe"), "run"};
    program.insert(program.end(), flags.begin(), flags.end());
    program.insert(program.end(), {"--", installation_folder() / probe_file, "ranks"});
    return once(program, [&](const fs::path& place) { return launch_in(place, program); });
}

}  // namespace foamscope::doctor
