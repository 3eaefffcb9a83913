foamscope_fuzzer(fuzz_inputs SOURCES fuzz_inputs.cpp LIBRARIES foamscope_read)

add_executable(print_input print_input.cpp)
target_link_libraries(print_input PRIVATE foamscope_read fmt::fmt)
foamscope_test_output(print_input)

foamscope_unit_test(read_test
    SOURCES graphs_test.cpp host_lists_test.cpp hosts_test.cpp switches_test.cpp
    LIBRARIES foamscope_read ZLIB::ZLIB)
if(hwloc_FOUND)
    target_sources(read_test PRIVATE hwloc_test.cpp)
    target_link_libraries(read_test PRIVATE PkgConfig::hwloc)
endif()
