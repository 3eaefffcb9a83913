# The part of `foamscope calibrate` that needs MPI. It is a program, and writes as the others do.
add_executable(foamscope-calibrate
    links.cpp main.cpp memory.cpp ../output_file.cpp)
target_link_libraries(foamscope-calibrate PRIVATE
    foamscope_analysis foamscope_topology foamscope_mpi fmt::fmt PkgConfig::hwloc Threads::Threads)
set_target_properties(foamscope-calibrate PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS foamscope-calibrate RUNTIME DESTINATION libexec)
