add_library(foamscope_reorder STATIC mapper.cpp reorder.cpp shares.cpp)
target_link_libraries(foamscope_reorder PUBLIC foamscope_topology PRIVATE foamscope_mpi)

add_executable(foamscope-mapper mapper/main.cpp)
target_link_libraries(foamscope-mapper PRIVATE foamscope_mapping)
set_target_properties(foamscope-mapper PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
install(TARGETS foamscope-mapper RUNTIME DESTINATION libexec)

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
endif()
