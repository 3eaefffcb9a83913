#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/build.h"
#include "cli/doctor/check.h"
#include "cli/doctor/mpi_name.h"
#include "cli/doctor/trials.h"

namespace foamscope::doctor {
namespace {

constexpr const char* loading_script = R"(
from paraview import servermanager as manager
manager.Connect()
print(manager.vtkSMProxyManager.GetParaViewSourceVersion())
if manager.ProxyManager().GetProxyDefinitionManager().HasDefinition("sources", "FoamScopeReader"):
    print("the reader is", "there")
)";

// "5.11" of "5.11.2": patch releases share their plugins.
std::string release_of(const std::string& version) {
    return version.substr(0, version.find('.', version.find('.') + 1));
}

// ParaView's own window needs a display even to say its version, so its siblings are asked.
std::optional<fs::path> sibling_of(const fs::path& paraview, const char* name) {
    return program_named(name, {fs::canonical(paraview).parent_path(), paraview.parent_path()});
}

// A ParaView with Open MPI would start a daemon, which outlives it and makes the folder anew.
const Trial& run_paraview(Trials& trials, Words words) {
    words.insert(words.begin(), {"env", "OMPI_MCA_ess_singleton_isolated=1",
                                 "XDG_CONFIG_HOME=" + trials.folder().string()});
    return trials.run(words);
}

std::string version_of(Trials& trials, const Trial* loading, const fs::path& paraview) {
    auto said = loading == nullptr ? std::nullopt : loading->after("paraview version");
    for (const char* name : {"pvpython", "pvserver"}) {
        if (const auto program = sibling_of(paraview, name); program && !said) {
            said = run_paraview(trials, {*program, "--version"}).after("paraview version");
        }
    }
    return version_in(said.value_or(""));
}

Mend find_matching_paraview() {
    const auto& build = this_build();
    if (const auto bin = fs::path(build.paraview_prefix) / "bin";
        program_named("paraview", {bin}) || program_named("pvserver", {bin})) {
        return {"Put the one that it was built against first", {put_first("PATH", bin)}};
    }
    return rebuild("Load ParaView " + release_of(build.paraview) +
                   ". Or install another with its development files");
}

}  // namespace

Outcome check_plugin(Trials& trials, Facts& facts) {
    if (!was_built(plugin_file)) {
        return {
            Status::note,
            "Left out of this build. \"foamscope export --vtk\" serves any ParaView without it.",
            Mend{"With ParaView and its development files, in foamscope's source folder",
                 {allwmake() + " -DFOAMSCOPE_PARAVIEW=ON"}}};
    }
    const auto plugin = installation_folder() / plugin_file;
    const auto& built_for = this_build().paraview;
    facts["built_for"] = built_for;
    if (!is_present(plugin)) {
        return {Status::note, plugin.string() + " is not installed.",
                rebuild("Install the package foamscope-paraview. Or load ParaView")};
    }
    auto paraview = program_named("paraview");
    for (const char* name : {"pvpython", "pvserver"}) {
        paraview = paraview ? paraview : program_named(name);
    }
    if (!paraview) {
        return {Status::note, "There is no ParaView on PATH.", find_matching_paraview()};
    }
    facts["paraview"] = paraview->string();
    const auto folder = plugin.parent_path().parent_path();
    const bool is_listed = std::ranges::any_of(folders_in("PV_PLUGIN_PATH"), [&](const auto& one) {
        return is_same_file(one, folder) || is_same_file(one, plugin.parent_path());
    });
    const Trial* loading = nullptr;
    if (const auto python = sibling_of(*paraview, "pvpython"); python && is_listed) {
        loading = &run_paraview(trials, {*python, "--dr", "-c", loading_script});
        facts["loads"] = loading->succeeded() && loading->says("the reader is there");
    }
    const auto version = version_of(trials, loading, *paraview);
    if (!version.empty()) {
        facts["paraview_version"] = version;
    }
    if (!version.empty() && release_of(version) != release_of(built_for)) {
        return {is_listed ? Status::problem : Status::note,
                fmt::format("It was built against ParaView {}, but {} is {}.", built_for,
                            paraview->string(), version),
                find_matching_paraview()};
    }
    if (!is_listed) {
        return {Status::note, "It is built, but ParaView will not load it by itself.",
                Mend{"Name its folder", {put_first("PV_PLUGIN_PATH", folder)}}};
    }
    if (loading == nullptr) {
        return {Status::note, fmt::format("It is on PV_PLUGIN_PATH. Loading it was not tried, "
                                          "because there is no pvpython beside {}.",
                                          paraview->string())};
    }
    if (facts["loads"] == false) {
        return {Status::problem,
                fmt::format("ParaView {} does not load it{}.", version,
                            loading->succeeded() ? "" : ": " + loading->failure()),
                rebuild("A plugin fits only the very build of ParaView that it was made with. "
                        "Install this one's development files")};
    }
    return {Status::ok, fmt::format("ParaView {} loads it.", version)};
}

}  // namespace foamscope::doctor
