add_library(foamscope_generator STATIC
    facts.cpp generator.cpp model.cpp records.cpp samples.cpp traces.cpp)
target_link_libraries(foamscope_generator PUBLIC foamscope_format)

add_executable(generate_capture main.cpp)
target_link_libraries(generate_capture PRIVATE foamscope_generator)
foamscope_test_output(generate_capture)
