target_sources(foamscope_analysis PRIVATE job.cpp prices.cpp saving.cpp traffic.cpp)
target_link_libraries(foamscope_analysis PUBLIC foamscope_mapping)

foamscope_unit_test(capture_placement_test
    SOURCES tests/placement_test.cpp LIBRARIES foamscope_analysis)
if(FOAMSCOPE_TESTS)
    target_compile_definitions(capture_placement_test PRIVATE
        FIXTURES="${PROJECT_SOURCE_DIR}/analysis/findings/tests/fixtures")
endif()
