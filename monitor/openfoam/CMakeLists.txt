set(sources
    caseFacts.C caseSettings.C foamScope.C scopeHooks.C Session.C solverHooks.C subdomains.C
    cloudHooks.C treeCollectives.C versions.C)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h FOAMSCOPE_IS_OPEN_MPI)
set(mpi mpich)
if(FOAMSCOPE_IS_OPEN_MPI)
    set(mpi openmpi)
endif()
# monitor/loader/ looks for this name.
set(build v${OpenFOAM_VERSION}-${OpenFOAM_SIZES}-${mpi})

# An OpenFOAM that the tests do not run must not cost the user the other parts.
if(NOT build MATCHES "^v(1912|2412)-DPInt32-")
    list(TRANSFORM sources REPLACE ".+" "#include \"monitor/openfoam/\\0\"\n" OUTPUT_VARIABLE lines)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/trial.cpp ${lines})
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(compiles ${CMAKE_CURRENT_BINARY_DIR}/trial ${CMAKE_CURRENT_BINARY_DIR}/trial.cpp
        CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}"
        COMPILE_DEFINITIONS [[-DFOAMSCOPE_VERSION=\"\"]] [[-DFOAMSCOPE_BUILD=\"\"]]
        LINK_LIBRARIES OpenFOAM::OpenFOAM OUTPUT_VARIABLE output)
    if(NOT compiles)
        set(log ${CMAKE_CURRENT_BINARY_DIR}/trial.log)
        file(WRITE ${log} "${output}")
        foamscope_leave_out("the function object" "an OpenFOAM that it compiles with (see ${log})")
        return()
    endif()
endif()

add_subdirectory(../loader ../loader)
install(DIRECTORY etc DESTINATION .)

add_library(foamScope MODULE ${sources})
target_link_libraries(foamScope
    PRIVATE foamscope_monitor foamscope_scope_names foamscope_tree_switch OpenFOAM::OpenFOAM)
target_compile_definitions(foamScope PRIVATE FOAMSCOPE_BUILD="${build}")
set_target_properties(foamScope PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/foamscope/${build})
add_dependencies(foamScope foamscope_loader)
# It registers itself when loaded, so it needs to export nothing.
foamscope_guest_library(foamScope exports.map lib/foamscope/${build})
