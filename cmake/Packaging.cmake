# What an installation has beside the parts themselves, and the packages that CPack makes.

set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# A library from a cluster's module may be on no search path when these are run.
foreach(program foamscope foamscope-mapper)
    if(TARGET ${program})
        set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    endif()
endforeach()

install(FILES ${packaging}/bashrc DESTINATION share/foamscope)
# OpenFOAM's bashrc drops all that is below WM_PROJECT_SITE from PATH, so that cannot be /usr.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/monitor/openfoam/etc DESTINATION share/foamscope)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/foamscope RENAME copyright)

# find_package(foamscope). The component "particles" is the libraries without the programs.
set(package_folder lib/cmake/foamscope)
add_library(foamscope_scope INTERFACE)
target_compile_features(foamscope_scope INTERFACE cxx_std_11)
target_link_libraries(foamscope_scope INTERFACE ${CMAKE_DL_LIBS})
set_target_properties(foamscope_scope PROPERTIES EXPORT_NAME scope)
install(TARGETS foamscope_scope EXPORT foamscopeScope INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/monitor/probes/include/ DESTINATION include
    COMPONENT particles)
install(EXPORT foamscopeScope NAMESPACE foamscope:: DESTINATION ${package_folder} COMPONENT particles)
install(EXPORT foamscopeProgram NAMESPACE foamscope:: DESTINATION ${package_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(foamscopeConfigVersion.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${packaging}/foamscopeConfig.cmake ${PROJECT_BINARY_DIR}/foamscopeConfigVersion.cmake
    DESTINATION ${package_folder} COMPONENT particles)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME foamscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${packaging}/debian.cmake)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Says why an OpenFOAM run is slow, and what to change")
set(CPACK_PACKAGE_DESCRIPTION "It reads captures, and records none.")
if(TARGET foamscope-preload)
    set(CPACK_PACKAGE_DESCRIPTION "It records programs that use the MPI that it was built with.")
endif()
if(TARGET foamScope)
    string(APPEND CPACK_PACKAGE_DESCRIPTION
        "\nIts function object is for OpenFOAM v${OpenFOAM_VERSION}, $ENV{WM_OPTIONS}.")
endif()
set(CPACK_FOAMSCOPE_PAPI ${PAPI_LIBRARY})
# Not the static library that ParaView's own rules install for developers.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
list(REMOVE_ITEM CPACK_COMPONENTS_ALL development)
include(CPack)

# ParaView is large, so only the plugin's package depends on it.
cpack_add_component(Unspecified GROUP main)
cpack_add_component(particles GROUP main)
cpack_add_component(paraview_plugins GROUP plugin)
