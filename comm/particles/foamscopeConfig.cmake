# For find_package(foamscope), which gives the target foamscope::particles.
include(CMakeFindDependencyMacro)
# With an OpenFOAM from conda on PATH, FindMPI would pass over the mpicxx that is first there.
if(NOT MPI_CXX_FOUND AND NOT MPI_HOME AND NOT MPI_ROOT AND NOT DEFINED ENV{MPI_HOME})
    find_program(MPI_CXX_COMPILER mpicxx PATHS ENV PATH NO_DEFAULT_PATH)
endif()
find_dependency(MPI 3 COMPONENTS CXX)
include(${CMAKE_CURRENT_LIST_DIR}/foamscopeTargets.cmake)
