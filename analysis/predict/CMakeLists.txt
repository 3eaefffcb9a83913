add_library(foamscope_predict STATIC
    caveats.cpp forecast.cpp model.cpp prediction_json.cpp prediction_text.cpp sample.cpp
    traffic.cpp)
target_link_libraries(foamscope_predict
    PUBLIC foamscope_analysis PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

foamscope_unit_test(predict_test SOURCES tests/predict_test.cpp LIBRARIES foamscope_predict)
if(FOAMSCOPE_TESTS)
    target_compile_definitions(predict_test PRIVATE
        FIXTURES="${PROJECT_SOURCE_DIR}/analysis/findings/tests/fixtures")
endif()
