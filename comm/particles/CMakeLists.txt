add_library(foamscope_particles INTERFACE)
add_library(foamscope::particles ALIAS foamscope_particles)
set(scope_headers ${PROJECT_SOURCE_DIR}/monitor/probes/include)
# As options: CMake drops an include folder that with-env has told the compiler of, and the linter
# runs without with-env.
target_compile_options(foamscope_particles INTERFACE
    $<BUILD_INTERFACE:-I${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:-I${scope_headers}>)
target_compile_features(foamscope_particles INTERFACE cxx_std_17)
target_link_libraries(foamscope_particles INTERFACE
    $<BUILD_INTERFACE:foamscope_mpi> $<INSTALL_INTERFACE:MPI::MPI_CXX> ${CMAKE_DL_LIBS})
set_target_properties(foamscope_particles PROPERTIES EXPORT_NAME particles)

install(DIRECTORY include/ DESTINATION include COMPONENT particles)
install(TARGETS foamscope_particles EXPORT foamscopeTargets INCLUDES DESTINATION include)
install(EXPORT foamscopeTargets
    NAMESPACE foamscope:: DESTINATION lib/cmake/foamscope COMPONENT particles)

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
    add_subdirectory(benchmarks)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tutorials/particles tutorial)
    foamscope_test_output(tube)
endif()
