add_executable(foamscope
    calibrate.cpp capture_options.cpp compare.cpp export.cpp main.cpp map.cpp output_file.cpp
    predict.cpp progress_line.cpp report.cpp run.cpp tune.cpp watch.cpp)
target_link_libraries(foamscope PRIVATE
    foamscope_compare foamscope_export foamscope_live foamscope_predict foamscope_tune CLI11::CLI11)
add_subdirectory(map)
install(TARGETS foamscope RUNTIME DESTINATION bin)
