target_sources(foamscope_analysis PRIVATE html.cpp)
