target_sources(foamscope_mapping PRIVATE linear.cpp)
