# The ParaView plugin. Each part adds its sources to one of the libraries here, which have the
# project's warnings. plugin/ joins them with what ParaView generates, into one FoamScope.so.

include(ParaView)
if(paraview_missing)
    foamscope_leave_out("the ParaView plugin" "${paraview_missing}")
    return()
endif()

# The units that join these sources lie in the build, and the linter looks for its rules above them.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# foamscope_proxy(HEADER XML) makes the VTK class in HEADER, which is named after it, known to
# ParaView as XML describes it. VTK's own parser reads HEADER: declare our types there, and
# include their headers in the .cpp.
function(foamscope_proxy header xml)
    set_property(GLOBAL APPEND PROPERTY foamscope_headers ${CMAKE_CURRENT_SOURCE_DIR}/${header})
    set_property(GLOBAL APPEND PROPERTY foamscope_xml ${CMAKE_CURRENT_SOURCE_DIR}/${xml})
endfunction()

# foamscope_interfaces(INTERFACES name... SOURCES file...) takes what paraview_plugin_add_dock_window
# and its kind give back.
function(foamscope_interfaces)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "INTERFACES;SOURCES")
    set_property(GLOBAL APPEND PROPERTY foamscope_interfaces ${arg_INTERFACES})
    set_property(GLOBAL APPEND PROPERTY foamscope_interface_sources ${arg_SOURCES})
    target_include_directories(foamscope_panel
        PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# What runs on the server.
add_library(foamscope_viz STATIC common/arrays.cpp common/capture.cpp)
target_link_libraries(foamscope_viz PUBLIC foamscope_analysis fmt::fmt
    VTK::CommonCore VTK::CommonDataModel VTK::CommonExecutionModel VTK::ParallelCore
    PRIVATE ParaView::RemotingCore)
# VTK's macros are written with a semicolon after them, which some do not need.
target_compile_options(foamscope_viz PUBLIC -Wno-pedantic)
add_subdirectory(reader)
add_subdirectory(mesh)

if(PARAVIEW_USE_PYTHON)
    add_subdirectory(python)
endif()

# What runs in ParaView's window.
if(PARAVIEW_USE_QT)
    add_library(foamscope_panel OBJECT)
    set_target_properties(foamscope_panel PROPERTIES AUTOMOC ON)
    target_link_libraries(foamscope_panel PUBLIC foamscope_viz ParaView::pqApplicationComponents)
    if(PARAVIEW_USE_PYTHON)
        target_link_libraries(foamscope_panel PUBLIC ParaView::pqPython VTK::PythonInterpreter)
        target_compile_definitions(foamscope_panel PRIVATE FOAMSCOPE_PYTHON)
    endif()
    add_subdirectory(panel)
endif()

set(BUILD_SHARED_LIBS ON)
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME paraview_plugins)
paraview_plugin_scan(PLUGIN_FILES ${CMAKE_CURRENT_SOURCE_DIR}/plugin/paraview.plugin
    PROVIDES_PLUGINS plugins ENABLE_BY_DEFAULT ON HIDE_PLUGINS_FROM_CACHE ON)
paraview_plugin_build(PLUGINS ${plugins}
    LIBRARY_DESTINATION lib LIBRARY_SUBDIRECTORY paraview INSTALL_HEADERS OFF ADD_INSTALL_RPATHS OFF)
