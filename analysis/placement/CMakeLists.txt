target_sources(foamscope_analysis PRIVATE job.cpp prices.cpp saving.cpp traffic.cpp)
target_link_libraries(foamscope_analysis PUBLIC foamscope_mapping)
