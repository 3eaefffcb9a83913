add_library(rebinder_callee SHARED callee.cpp)
# The same caller, bound at load time behind RELRO, and bound lazily.
foreach(binding now lazy)
    add_library(rebinder_caller_${binding} MODULE caller.cpp)
    target_link_libraries(rebinder_caller_${binding} PRIVATE rebinder_callee)
    target_link_options(rebinder_caller_${binding} PRIVATE "LINKER:-z,relro,-z,${binding}")
    foamscope_test_output(rebinder_caller_${binding})
endforeach()
target_compile_options(rebinder_caller_now PRIVATE -fno-plt)
foamscope_test_output(rebinder_callee)

foamscope_unit_test(intercept_test
    SOURCES rebinder_test.cpp requests_test.cpp LIBRARIES foamscope_intercept rebinder_callee)
# A program that is not position-independent is the hard case: it gives a function whose address
# it takes a stub of its own.
set_target_properties(intercept_test PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(intercept_test PRIVATE -fno-pie)
target_link_options(intercept_test PRIVATE -no-pie)
target_compile_definitions(intercept_test PRIVATE
    CALLER_NOW="$<TARGET_FILE:rebinder_caller_now>" CALLER_LAZY="$<TARGET_FILE:rebinder_caller_lazy>")
add_dependencies(intercept_test rebinder_caller_now rebinder_caller_lazy)
