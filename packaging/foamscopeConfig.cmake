# For find_package(foamscope [COMPONENTS scope particles program]), which gives what is installed of:
#   foamscope::scope      <foamscope/scope.h>
#   foamscope::particles  <foamscope/particles.h>, with MPI
#   foamscope::foamscope  the program

include(${CMAKE_CURRENT_LIST_DIR}/foamscopeScope.cmake)
set(foamscope_scope_FOUND TRUE)

set(foamscope_program_FOUND FALSE)
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/foamscopeProgram.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/foamscopeProgram.cmake)
    set(foamscope_program_FOUND TRUE)
endif()

set(foamscope_particles_FOUND FALSE)
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/foamscopeTargets.cmake
        AND (NOT foamscope_FIND_COMPONENTS OR particles IN_LIST foamscope_FIND_COMPONENTS))
    include(CMakeFindDependencyMacro)
    # With an OpenFOAM from conda on PATH, FindMPI would pass over the mpicxx that is first there.
    if(NOT MPI_CXX_FOUND AND NOT MPI_HOME AND NOT MPI_ROOT AND NOT DEFINED ENV{MPI_HOME})
        find_program(MPI_CXX_COMPILER mpicxx PATHS ENV PATH NO_DEFAULT_PATH)
    endif()
    find_dependency(MPI 3 COMPONENTS CXX)
    include(${CMAKE_CURRENT_LIST_DIR}/foamscopeTargets.cmake)
    set(foamscope_particles_FOUND TRUE)
endif()

foreach(_foamscope_part ${foamscope_FIND_COMPONENTS})
    if(foamscope_FIND_REQUIRED_${_foamscope_part} AND NOT foamscope_${_foamscope_part}_FOUND)
        set(foamscope_FOUND FALSE)
        set(foamscope_NOT_FOUND_MESSAGE "This installation has no component '${_foamscope_part}'.")
    endif()
endforeach()
