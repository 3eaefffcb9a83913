target_sources(foamscope_analysis PRIVATE waits.cpp)
