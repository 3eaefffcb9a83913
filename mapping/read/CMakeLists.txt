target_sources(foamscope_machine PRIVATE
    file.cpp hostfile.cpp hwloc_xml.cpp lines.cpp node_list.cpp site_file.cpp switch_network.cpp
    switches.cpp topology_conf.cpp)
target_link_libraries(foamscope_machine PRIVATE EXPAT::EXPAT)
