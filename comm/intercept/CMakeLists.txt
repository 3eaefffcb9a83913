add_library(foamscope_intercept STATIC
    communicators.cpp loaded_objects.cpp mpi_hooks.cpp rebinder.cpp tally.cpp)
target_link_libraries(foamscope_intercept PRIVATE foamscope_mpi PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# This runs with cold caches, between a solver's loops. A call through the PLT is one more miss.
target_compile_options(foamscope_intercept PRIVATE -fno-plt)

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
    add_subdirectory(benchmarks)
endif()
