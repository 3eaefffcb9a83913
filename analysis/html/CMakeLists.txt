include(page.cmake)
target_sources(foamscope_analysis PRIVATE
    charts_json.cpp figures.cpp flame_graph.cpp frame.cpp grids.cpp html.cpp markup.cpp
    step_chart.cpp)

# A library of its own, because only it may have a string this long.
configure_file(page.cpp.in page.cpp @ONLY)
add_library(foamscope_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
target_compile_options(foamscope_page PRIVATE -Wno-overlength-strings)
target_link_libraries(foamscope_analysis PRIVATE foamscope_page)
