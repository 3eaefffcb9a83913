target_sources(foamscope_machine PRIVATE
    file.cpp hostfile.cpp hwloc_xml.cpp lines.cpp node_list.cpp site_file.cpp switch_network.cpp
    switches.cpp topology_conf.cpp)
target_link_libraries(foamscope_machine PRIVATE EXPAT::EXPAT)

# OpenFOAM's files, which the ParaView plugin reads too.
add_library(foamscope_foam STATIC
    foam/decomposed_case.cpp foam/foam_file.cpp foam/lists.cpp foam/parts.cpp)
target_link_libraries(foamscope_foam PUBLIC foamscope_machine PRIVATE fmt::fmt ZLIB::ZLIB)

add_library(foamscope_read STATIC
    adjacency.cpp graph_file.cpp matrix_market.cpp metis.cpp scotch.cpp)
target_link_libraries(foamscope_read PUBLIC foamscope_foam PRIVATE fmt::fmt ZLIB::ZLIB)
target_link_libraries(foamscope_mapping PUBLIC foamscope_read)

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
endif()
