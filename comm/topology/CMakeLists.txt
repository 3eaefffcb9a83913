add_library(foamscope_topology STATIC host.cpp layout.cpp team.cpp topology.cpp)
target_link_libraries(foamscope_topology PUBLIC foamscope_machine PRIVATE foamscope_mpi PkgConfig::hwloc)

foamscope_unit_test(topology_test SOURCES tests/layout_test.cpp LIBRARIES foamscope_topology)
if(FOAMSCOPE_TESTS)
    add_executable(where_ranks tests/programs/where_ranks.cpp)
    target_link_libraries(where_ranks PRIVATE foamscope_topology foamscope_mpi)
    foamscope_test_output(where_ranks)
endif()
