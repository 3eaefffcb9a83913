add_library(foamscope_intercept STATIC
    communicators.cpp loaded_objects.cpp mpi_hooks.cpp rebinder.cpp tally.cpp)
target_link_libraries(foamscope_intercept PRIVATE foamscope_mpi PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
    add_subdirectory(benchmarks)
endif()
