add_library(foamscope_compare STATIC
    alignment.cpp comparison.cpp difference.cpp interval.cpp json.cpp plots.cpp run.cpp scaling.cpp
    setup.cpp text.cpp)
target_link_libraries(foamscope_compare
    PUBLIC foamscope_analysis PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

foamscope_unit_test(compare_test SOURCES tests/compare_test.cpp LIBRARIES foamscope_compare)
