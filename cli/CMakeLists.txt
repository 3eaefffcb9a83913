add_library(foamscope_flag STATIC flag.cpp)
target_link_libraries(foamscope_flag PRIVATE foamscope_analysis fmt::fmt)

add_executable(foamscope
    calibrate.cpp capture_options.cpp compare.cpp doctor.cpp export.cpp generate.cpp main.cpp
    map.cpp output_file.cpp predict.cpp progress_line.cpp report.cpp run.cpp tune.cpp watch.cpp)
target_link_libraries(foamscope PRIVATE
    foamscope_compare foamscope_doctor foamscope_export foamscope_flag foamscope_live
    foamscope_log foamscope_predict foamscope_tune CLI11::CLI11)
# The work is done in the libraries.
target_compile_options(foamscope PRIVATE -O1)
add_subdirectory(doctor)
add_subdirectory(manual)
add_subdirectory(map)
install(TARGETS foamscope EXPORT foamscopeProgram RUNTIME DESTINATION bin)

foamscope_fuzzer(fuzz_case
    SOURCES tests/fuzz_case.cpp LIBRARIES foamscope_case_files foamscope_mesh foamscope_tune)
foamscope_fuzzer(fuzz_settings
    SOURCES tests/fuzz_settings.cpp capture_options.cpp progress_line.cpp
    LIBRARIES foamscope_flag foamscope_log foamscope_tune)
