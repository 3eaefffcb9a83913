# CPack reads this when it runs, once for each kind of package.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()

# Whoever builds the package, named as Debian's tools would.
set(name "$ENV{DEBFULLNAME}")
set(address "$ENV{DEBEMAIL}")
execute_process(COMMAND id -un OUTPUT_VARIABLE login OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT name)
    set(name ${login})
endif()
if(NOT address)
    cmake_host_system_information(RESULT host QUERY HOSTNAME)
    set(address ${login}@${host})
endif()
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "${name} <${address}>")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME foamscope)
# PAPI is loaded when it is asked for, so dpkg-shlibdeps cannot see it.
if(CPACK_FOAMSCOPE_PAPI)
    file(REAL_PATH ${CPACK_FOAMSCOPE_PAPI} papi)
    execute_process(COMMAND dpkg-query -S ${papi} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "${owner}")
endif()

set(CPACK_DEBIAN_PLUGIN_PACKAGE_NAME foamscope-paraview)
set(CPACK_DEBIAN_PLUGIN_DESCRIPTION "The plugin for ParaView, and foamscope-pictures.")
set(CPACK_DEBIAN_PLUGIN_PACKAGE_DEPENDS "foamscope (= ${CPACK_PACKAGE_VERSION}), paraview")
set(CPACK_DEBIAN_PLUGIN_PACKAGE_RECOMMENDS python3-paraview)
