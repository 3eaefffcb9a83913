add_executable(foamscope main.cpp report.cpp run.cpp)
target_link_libraries(foamscope PRIVATE foamscope_analysis CLI11::CLI11)
install(TARGETS foamscope RUNTIME DESTINATION bin)
