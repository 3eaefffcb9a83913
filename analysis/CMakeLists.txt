add_library(foamscope_analysis STATIC
    coverage.cpp grid.cpp load.cpp metrics.cpp profile.cpp profile_builder.cpp read_ahead.cpp
    record_sums.cpp record_view.cpp scopes.cpp selector.cpp series.cpp trace_index.cpp
    backends.cpp counters.cpp diagnosis.cpp hotspots.cpp message_sizes.cpp particles.cpp
    student.cpp transport.cpp transport_use.cpp calibration.cpp solver_work.cpp
    other_captures.cpp)
find_package(Threads REQUIRED)
target_link_libraries(foamscope_analysis
    PUBLIC foamscope_format PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
if(FOAMSCOPE_TESTS)
    add_subdirectory(tests/generator)
    add_subdirectory(benchmarks)
endif()
foreach(part compare export findings html live log placement predict render trace view)
    add_subdirectory(${part})
endforeach()

foamscope_unit_test(analysis_test
    SOURCES tests/generator_test.cpp tests/profile_test.cpp tests/selection_test.cpp
        tests/backends_test.cpp tests/transport_test.cpp tests/words_test.cpp
    LIBRARIES foamscope_analysis foamscope_generator)

foamscope_fuzzer(fuzz_reader SOURCES tests/fuzz_reader.cpp LIBRARIES foamscope_export)
if(FOAMSCOPE_TESTS)
    add_executable(fuzz_seeds EXCLUDE_FROM_ALL tests/fuzz_seeds.cpp)
    target_link_libraries(fuzz_seeds PRIVATE foamscope_generator)
    foamscope_test_output(fuzz_seeds)
endif()
