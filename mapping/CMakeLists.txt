# The machine's model is apart from the mapper, since it is also loaded into solvers.
add_library(foamscope_machine STATIC fabric.cpp graph.cpp hosts.cpp machine.cpp)
add_library(foamscope_mapping STATIC quality.cpp)
target_link_libraries(foamscope_mapping PUBLIC foamscope_machine)
add_subdirectory(launchers)
add_subdirectory(read)
add_subdirectory(renumber)
add_subdirectory(strategies)
