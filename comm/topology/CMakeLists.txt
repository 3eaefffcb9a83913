add_library(foamscope_topology STATIC host.cpp layout.cpp team.cpp topology.cpp)
target_link_libraries(foamscope_topology PUBLIC foamscope_machine PRIVATE foamscope_mpi PkgConfig::hwloc)
