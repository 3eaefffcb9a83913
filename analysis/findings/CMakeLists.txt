target_sources(foamscope_analysis PRIVATE finding.cpp)
