add_library(spin SHARED spin.cpp)
foamscope_test_output(spin)

foamscope_unit_test(probes_test
    SOURCES counters_test.cpp probes_test.cpp samples_test.cpp
    LIBRARIES foamscope_monitor foamscope_analysis)
target_compile_definitions(probes_test PRIVATE
    SPIN_LIBRARY="$<TARGET_FILE:spin>" PAPI_LIBRARY="${papi_file}")
target_include_directories(probes_test SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
# Binding a function on its first call takes more stack than one of the tests has.
target_link_options(probes_test PRIVATE "LINKER:-z,now")
add_dependencies(probes_test spin)
