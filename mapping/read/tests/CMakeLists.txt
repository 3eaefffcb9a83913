# Only scripts/fuzz builds this; the linter needs to know how it is compiled.
add_executable(fuzz_inputs EXCLUDE_FROM_ALL fuzz_inputs.cpp)
target_link_libraries(fuzz_inputs PRIVATE foamscope_read)
target_link_options(fuzz_inputs PRIVATE -fsanitize=fuzzer)
foamscope_test_output(fuzz_inputs)

if(FOAMSCOPE_TESTS)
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
endif()
