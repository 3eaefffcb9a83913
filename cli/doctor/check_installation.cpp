#include <fmt/core.h>

#include <set>

#include "analysis/render/words.h"
#include "cli/doctor/build.h"
#include "cli/doctor/check.h"
#include "cli/doctor/trials.h"
#include "comm/transport/status.h"
#include "monitor/preload/environment.h"

namespace foamscope::doctor {
namespace {

std::vector<std::string> parts_left_out() {
    std::vector<std::string> names;
    for (const auto& [file, name] : std::initializer_list<std::pair<fs::path, const char*>>{
             {function_object_file, "monitor"},
             {probe_file, "run"},
             {fs::path(preload::components_folder) / transport::component_file, "transport"},
             {plugin_file, "plugin"}}) {
        if (!was_built(file)) {
            names.emplace_back(name);
        }
    }
    return names;
}

// The function object and the plugin find theirs in the program that loads them.
std::set<std::string> libraries_not_found(Trials& trials) {
    Words command{"ldd"};
    for (const auto& file : this_build().files) {
        if (file.starts_with("libexec/") || file.ends_with(preload::library_name)) {
            command.push_back(installation_folder() / file);
        }
    }
    std::set<std::string> names;
    if (command.size() > 1) {
        for (const auto line : analysis::lines_of(trials.run(command).ended.output)) {
            if (line.starts_with('\t') && line.ends_with(" => not found")) {
                names.emplace(line.substr(1, line.find(' ') - 1));
            }
        }
    }
    return names;
}

}  // namespace

Outcome check_installation(Trials& trials, Facts& facts) {
    const auto root = installation_folder();
    const auto left_out = parts_left_out();
    std::vector<std::string> missing;
    for (const auto& file : this_build().files) {
        // The plugin has a package of its own.
        if (!is_present(root / file) && file != plugin_file) {
            missing.push_back(file);
        }
    }
    facts["folder"] = root.string();
    facts["missing"] = missing;
    facts["left_out"] = left_out;
    if (!missing.empty()) {
        return {Status::problem,
                fmt::format("{} lacks {}.", root.string(), analysis::listed(missing)),
                Mend{"Keep bin, lib and libexec side by side: link to the program, and do not copy "
                     "it. Or install again, from foamscope's source folder",
                     {allwmake()}}};
    }
    if (const auto names = libraries_not_found(trials); !names.empty()) {
        facts["missing"] = names;
        return {Status::problem,
                fmt::format("The dynamic linker does not find {}.",
                            analysis::listed({names.begin(), names.end()})),
                Mend{"Load the modules that were loaded when foamscope was built, or add the "
                     "folder of each to LD_LIBRARY_PATH"}};
    }
    auto found = root.string() + " is whole.";
    if (!left_out.empty()) {
        found += " Its build left out: " + analysis::listed(left_out) + ".";
    }
    if (const auto first = program_named("foamscope");
        !first || !is_same_file(*first, "/proc/self/exe")) {
        return {Status::note,
                found + (first ? " But the foamscope on PATH is another, " + first->string() + "."
                               : " But foamscope is not on PATH."),
                Mend{"Put this one first", {put_first("PATH", root / "bin")}}};
    }
    if (!was_built(probe_file)) {
        return {Status::note, found + " It reads captures, and records none.",
                rebuild("To record runs, source your OpenFOAM")};
    }
    return {Status::ok, found};
}

}  // namespace foamscope::doctor
