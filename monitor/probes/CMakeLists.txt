target_sources(foamscope_monitor PRIVATE probes.cpp)
