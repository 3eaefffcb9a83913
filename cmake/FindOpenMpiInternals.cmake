# What a component for Open MPI 4.1 is built with, if that is the MPI that was found.
# Gives the target OpenMpiInternals::opal. OpenMpiInternals_IS_EXPECTED says whether it is that MPI.

file(STRINGS ${MPI_C_HEADER_DIR}/mpi.h version REGEX "^#define OMPI_M(AJ|IN)OR_VERSION")
if(version MATCHES "MAJOR_VERSION 4;.*MINOR_VERSION 1$")
    set(OpenMpiInternals_IS_EXPECTED TRUE)
    list(GET MPI_C_LIBRARIES 0 mpi_library)
    cmake_path(GET mpi_library PARENT_PATH mpi_folder)
    find_path(OpenMpiInternals_INCLUDE_DIR opal/mca/btl/btl.h
        PATHS ${MPI_C_HEADER_DIR}/openmpi NO_DEFAULT_PATH)
    find_library(OpenMpiInternals_LIBRARY open-pal PATHS ${mpi_folder} NO_DEFAULT_PATH)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenMpiInternals
    REQUIRED_VARS OpenMpiInternals_IS_EXPECTED OpenMpiInternals_INCLUDE_DIR OpenMpiInternals_LIBRARY)

if(OpenMpiInternals_FOUND AND NOT TARGET OpenMpiInternals::opal)
    # An Open MPI that was built with its own libevent and hwloc keeps their headers here.
    file(GLOB bundled LIST_DIRECTORIES true
        ${OpenMpiInternals_INCLUDE_DIR}/opal/mca/event/libevent*/libevent
        ${OpenMpiInternals_INCLUDE_DIR}/opal/mca/event/libevent*/libevent/include
        ${OpenMpiInternals_INCLUDE_DIR}/opal/mca/hwloc/hwloc*/hwloc/include)
    add_library(OpenMpiInternals::opal UNKNOWN IMPORTED)
    set_target_properties(OpenMpiInternals::opal PROPERTIES
        IMPORTED_LOCATION ${OpenMpiInternals_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES "${MPI_C_HEADER_DIR};${OpenMpiInternals_INCLUDE_DIR};${bundled}")
endif()
