add_executable(call_cost call_cost.cpp)
target_link_libraries(call_cost PRIVATE foamscope_mpi)
foamscope_test_output(call_cost)
