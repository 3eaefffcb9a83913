# test_library.py runs it under mpirun.
add_executable(particles_test datatype_test.cpp exchange_test.cpp main.cpp)
target_link_libraries(particles_test PRIVATE foamscope_particles GTest::gmock)
target_compile_options(particles_test PRIVATE -O0)
foamscope_test_output(particles_test)

add_executable(packing_program programs/packing_program.cpp)
target_link_libraries(packing_program PRIVATE foamscope_particles)
foamscope_test_output(packing_program)
