add_executable(collective_times times.cpp)
target_link_libraries(collective_times PRIVATE foamscope_collectives foamscope_topology ${CMAKE_DL_LIBS})
add_executable(collective_loop whole_loop.cpp)
target_link_libraries(collective_loop PRIVATE foamscope_mpi)
foamscope_test_output(collective_times collective_loop)

# simulation.py builds it for SimGrid. This keeps it under the compiler's and the linter's eyes.
add_library(collectives_simulated OBJECT simulated.cpp)
target_link_libraries(collectives_simulated PRIVATE foamscope_collectives)
