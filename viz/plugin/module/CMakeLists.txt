# ParaView wraps only the classes of a VTK module. This one has their headers and no code.
file(CONFIGURE OUTPUT empty.cxx CONTENT "")
vtk_module_add_module(FoamScope::Proxies FORCE_STATIC
    HEADERS ${headers} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/empty.cxx)
vtk_module_link(FoamScope::Proxies PUBLIC foamscope_viz)
foreach(header ${headers})
    cmake_path(GET header PARENT_PATH folder)
    vtk_module_include(FoamScope::Proxies PUBLIC ${folder})
endforeach()
