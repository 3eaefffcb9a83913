# Finds a ParaView with development files. Sets paraview_missing to what keeps the plugin from
# being built, or to nothing.
#
# The plugin calls no library of ParaView's own dependencies but Qt, so it looks for no other. That
# saves some thirty development packages, and the plugin cannot come to link OpenFOAM's MPI or a
# conda environment's Python.

set(CMAKE_IGNORE_PREFIX_PATH $ENV{WM_PROJECT_DIR})
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
set(CMAKE_DISABLE_FIND_PACKAGE_Python3 ON)
# Any component brings every target. This one has the fewest dependencies to look for.
find_package(ParaView 5.11 QUIET COMPONENTS RemotingClientServerStream)
if(NOT ParaView_FOUND)
    set(paraview_missing "ParaView (5.11 or later, with development files)")
    return()
endif()

if(PARAVIEW_USE_QT)
    find_package(Qt${VTK_QT_VERSION} QUIET COMPONENTS Widgets OpenGL)
    if(NOT Qt${VTK_QT_VERSION}_FOUND)
        foamscope_leave_out("ParaView's panel" "Qt ${VTK_QT_VERSION} (with development files)")
        set(PARAVIEW_USE_QT OFF)
    endif()
endif()

get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^(VTK|ParaView)::")
foreach(target ${imported})
    get_property(libraries TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(FILTER libraries INCLUDE REGEX "^(VTK::|ParaView::|Qt[0-9]::(Core|Gui|Widgets|OpenGL)$)")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
endforeach()
