target_sources(foamscope PRIVATE
    host_list.cpp input.cpp json.cpp launching.cpp output.cpp recorded.cpp renumbering.cpp run.cpp
    search.cpp shapes.cpp target.cpp text.cpp values.cpp verdict.cpp)
target_link_libraries(foamscope PRIVATE
    foamscope_launchers foamscope_mapping foamscope_renumber fmt::fmt nlohmann_json::nlohmann_json)
# It reads the capture, whose analysis::Detail is not that of analysis/placement/job.h.
set_source_files_properties(input.cpp TARGET_DIRECTORY foamscope
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
