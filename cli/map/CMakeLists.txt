target_sources(foamscope PRIVATE
    host_list.cpp input.cpp json.cpp launching.cpp output.cpp recorded.cpp renumbering.cpp run.cpp
    search.cpp shapes.cpp target.cpp text.cpp verdict.cpp)
target_link_libraries(foamscope PRIVATE
    foamscope_launchers foamscope_mapping foamscope_renumber fmt::fmt nlohmann_json::nlohmann_json)
