# The engines and the sharing of a copy are free of MPI.
add_library(foamscope_transport STATIC
    board.cpp host.cpp shared_copy.cpp thresholds.cpp transport.cpp
    engines/cma.cpp engines/module_copy.cpp engines/module_map.cpp engines/regions.cpp)

add_library(foamscope_calibration STATIC calibration.cpp)
target_link_libraries(foamscope_calibration PUBLIC foamscope_mpi PRIVATE foamscope_transport)

find_package(OpenMpiInternals)
if(OpenMpiInternals_FOUND)
    add_library(mca_btl_foamscope SHARED btl/cards.cpp btl/component.cpp btl/lending.cpp)
    target_link_libraries(mca_btl_foamscope PRIVATE foamscope_transport OpenMpiInternals::opal)
    target_link_options(mca_btl_foamscope PRIVATE LINKER:--no-undefined)
    # Open MPI tries every file in a folder of components, so it has one to itself.
    set_target_properties(mca_btl_foamscope PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/foamscope-openmpi)
    foamscope_guest_library(mca_btl_foamscope btl/exports.map lib/foamscope-openmpi)
elseif(OpenMpiInternals_IS_EXPECTED)
    foamscope_leave_out("the transport" "Open MPI's internal headers (--with-devel-headers)")
else()
    message(NOTICE "foamscope: this MPI is not Open MPI 4.1; leaving out the transport")
endif()

if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
    add_subdirectory(benchmarks)
endif()
