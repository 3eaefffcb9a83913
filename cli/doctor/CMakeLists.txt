add_library(foamscope_doctor STATIC
    examine.cpp launching.cpp mpi_name.cpp paths.cpp report.cpp tiny_case.cpp trials.cpp
    check_counters.cpp check_include_func.cpp check_installation.cpp check_monitor.cpp check_mpi.cpp
    check_openfoam.cpp check_parallel.cpp check_plugin.cpp check_run.cpp check_samples.cpp
    check_transport.cpp ${CMAKE_CURRENT_BINARY_DIR}/build.cpp)
target_link_libraries(foamscope_doctor
    PUBLIC foamscope_tune PRIVATE foamscope_launchers foamscope_read fmt::fmt
    nlohmann_json::nlohmann_json)
# It waits for other programs nearly all the time.
target_compile_options(foamscope_doctor PRIVATE -O1)

if(MPI_C_FOUND AND hwloc_FOUND)
    add_executable(foamscope-probe probe/main.cpp)
    target_link_libraries(foamscope-probe PRIVATE foamscope_monitor foamscope_mpi)
    set_target_properties(foamscope-probe PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS foamscope-probe RUNTIME DESTINATION libexec)
endif()

include(build.cmake)
