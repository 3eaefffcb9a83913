#include "monitor/loader/choice.h"

#include <algorithm>

namespace foamscope::loader {
namespace {

constexpr int oldest_api = 1912;

std::string arch_value(const std::string& arch, const std::string& key) {
    const auto found = arch.find(';' + key + '=');
    if (found == std::string::npos) {
        return {};
    }
    const auto begin = found + key.size() + 2;
    return arch.substr(begin, arch.find(';', begin) - begin);
}

// As in WM_OPTIONS.
std::string sizes_of(const std::string& arch) {
    const auto scalar = arch_value(arch, "scalar");
    const auto solve = arch_value(arch, "solveScalar");
    const auto precision = [](const std::string& bits) -> std::string {
        if (bits == "32" || bits == "64") {
            return bits == "32" ? "SP" : "DP";
        }
        return "Float" + bits;
    };
    return precision(scalar) + (solve.empty() || solve == scalar ? "" : precision(solve)) + "Int" +
           arch_value(arch, "label");
}

std::string openfoam_of(int api, const std::string& arch) {
    return 'v' + std::to_string(api) + '-' + sizes_of(arch);
}

}  // namespace

std::optional<std::string> choose_build(const Solver& solver,
                                        const std::vector<std::string>& builds) {
    if (!solver.api) {
        return std::nullopt;
    }
    const auto openfoam = openfoam_of(*solver.api, solver.arch) + '-';
    auto found = std::find(builds.begin(), builds.end(), openfoam + solver.mpi);
    if (found == builds.end()) {
        found = std::find_if(builds.begin(), builds.end(),
                             [&](const auto& build) { return build.starts_with(openfoam); });
    }
    return found == builds.end() ? std::nullopt : std::optional(*found);
}

std::string explain_refusal(const Solver& solver, const std::vector<std::string>& builds) {
    std::string text = "this solver is ";
    text += solver.api ? "OpenFOAM " + openfoam_of(*solver.api, solver.arch) +
                             (solver.mpi.empty() ? "" : '-' + solver.mpi)
                       : "not from openfoam.com's OpenFOAM v1912 or later";
    text += builds.empty() ? ", and no function object is installed"
                           : ", and the function object was built for ";
    for (const auto& build : builds) {
        text += (&build == builds.data() ? "" : ", ") + build;
    }
    return text + (solver.api.value_or(0) >= oldest_api
                       ? ". Source this OpenFOAM and run foamscope's ./Allwmake"
                       : ". It cannot be built for this one: take foamScope out of controlDict, "
                         "and start the solver with \"foamscope run --\"");
}

}  // namespace foamscope::loader
