# Finds Scotch, and sets Scotch_INCLUDE_DIR and Scotch_LIBRARIES. Scotch_ROOT names its prefix.

find_path(Scotch_INCLUDE_DIR scotch.h PATH_SUFFIXES scotch)
find_library(Scotch_LIBRARY libscotch.so)
find_library(Scotch_ERROR_LIBRARY libscotcherr.so)
set(Scotch_LIBRARIES ${Scotch_LIBRARY} ${Scotch_ERROR_LIBRARY})
if(Scotch_INCLUDE_DIR)
    file(STRINGS ${Scotch_INCLUDE_DIR}/scotch.h version_line REGEX "^#define SCOTCH_VERSION ")
    string(REGEX MATCH "[0-9]+" Scotch_VERSION "${version_line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Scotch
    REQUIRED_VARS Scotch_LIBRARY Scotch_ERROR_LIBRARY Scotch_INCLUDE_DIR VERSION_VAR Scotch_VERSION)
