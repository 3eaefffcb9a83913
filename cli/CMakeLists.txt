add_executable(foamscope
    capture_options.cpp export.cpp main.cpp map.cpp output_file.cpp progress_line.cpp report.cpp
    run.cpp)
target_link_libraries(foamscope PRIVATE foamscope_export CLI11::CLI11)
add_subdirectory(map)
install(TARGETS foamscope RUNTIME DESTINATION bin)
