foamscope_unit_test(trees_test SOURCES contest_test.cpp tree_test.cpp LIBRARIES foamscope_trees)

add_executable(collective_checks
    program/automatic.cpp program/checks.cpp program/communicators.cpp program/manners.cpp
    program/results.cpp program/types.cpp)
target_link_libraries(collective_checks PRIVATE foamscope_collectives Threads::Threads)
target_compile_options(collective_checks PRIVATE -O1)
foamscope_test_output(collective_checks)
