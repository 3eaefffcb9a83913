foamscope_unit_test(transport_test
    SOURCES sharing_test.cpp thresholds_test.cpp transport_test.cpp LIBRARIES foamscope_transport)

add_executable(transport_checks
    program/main.cpp program/memory.cpp program/messages.cpp program/seccomp.cpp)
target_link_libraries(transport_checks PRIVATE foamscope_mpi Threads::Threads)
target_compile_options(transport_checks PRIVATE -O2)
foamscope_test_output(transport_checks)
