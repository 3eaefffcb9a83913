// What this build has made, so that a part that was left out is told from one that is lost.
#pragma once

#include <set>
#include <string>

namespace foamscope::doctor {

struct Build {
    std::set<std::string> files;  ///< From the folder that holds `bin`.
    std::string paraview;         ///< The version that the plugin was built against, and its place.
    std::string paraview_prefix;
};

const Build& this_build();

inline constexpr const char* function_object_file = "lib/libfoamScope.so";
inline constexpr const char* probe_file = "libexec/foamscope-probe";
inline constexpr const char* plugin_file = "lib/paraview/FoamScope/FoamScope.so";

inline bool was_built(const std::string& file) { return this_build().files.contains(file); }

}  // namespace foamscope::doctor
