# The trees and the rules of `auto` are pure functions, apart from what needs MPI.
add_library(foamscope_trees STATIC contest.cpp hierarchy.cpp tree.cpp)
target_link_libraries(foamscope_trees PUBLIC foamscope_machine)

add_library(foamscope_collectives STATIC
    collectives.cpp communicator.cpp flows.cpp group.cpp job.cpp ledger.cpp messages.cpp
    operations.cpp payload.cpp predefined.cpp shared_memory.cpp trial.cpp)
target_link_libraries(foamscope_collectives PUBLIC foamscope_trees foamscope_mpi)
target_compile_options(foamscope_collectives PRIVATE -fno-plt)

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
    add_subdirectory(benchmarks)
endif()
