# The kinds of target that recur.

if(FOAMSCOPE_TESTS)
    enable_testing()
endif()

# foamscope_unit_test(NAME SOURCES file... LIBRARIES target...)
function(foamscope_unit_test name)
    if(NOT FOAMSCOPE_TESTS)
        return()
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main rapidcheck)
    # The test libraries' templates take longer to optimise than to run.
    target_compile_options(${name} PRIVATE -O0)
    foamscope_test_output(${name})
    if(NOT FOAMSCOPE_UNIT_TESTS)
        # The linter must still know how it is compiled.
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
        return()
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_property(GLOBAL APPEND PROPERTY foamscope_unit_tests ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20260101" TIMEOUT 300)
endfunction()

# Keeps what only tests and benchmarks use off the user's PATH.
function(foamscope_test_output)
    set_target_properties(${ARGN} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)
endfunction()

# A library that is loaded into someone else's program. It exports what `exports` lists, and is
# never unloaded: another thread may be inside a wrapper, and MPI holds one of its callbacks.
# A third argument names the folder to install it in, if that is not lib.
function(foamscope_guest_library name exports)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
    target_link_options(${name} PRIVATE
        "LINKER:--version-script=${script}" "LINKER:-z,now,-z,nodelete,--as-needed")
    set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS ${script})
    # OpenFOAM is loaded already, and its folder may hold other builds of what we link.
    set(others ${zstd_LIBRARY_DIRS} ${hwloc_LIBRARY_DIRS} ${libdw_LIBRARY_DIRS})
    list(REMOVE_ITEM others ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} ${private_library_folders})
    list(GET MPI_C_LIBRARIES 0 mpi_library)
    cmake_path(GET mpi_library PARENT_PATH mpi_folder)
    set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH ${mpi_folder} ${others})
    set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
    set(folders ${ARGN} lib)
    list(GET folders 0 folder)
    install(TARGETS ${name} LIBRARY DESTINATION ${folder})
endfunction()
