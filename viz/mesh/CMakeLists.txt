# What needs no VTK: OpenFOAM's files, and their match with a capture.
find_package(ZLIB REQUIRED)
add_library(foamscope_mesh STATIC
    addressing.cpp cell_order.cpp foam_file.cpp lists.cpp match.cpp parts.cpp region_ranks.cpp
    shape.cpp sources.cpp)
target_link_libraries(foamscope_mesh PUBLIC foamscope_analysis PRIVATE fmt::fmt ZLIB::ZLIB)

target_sources(foamscope_viz PRIVATE
    paint.cpp painter.cpp processes.cpp survey.cpp upstream.cpp vtkFoamScopeOnMesh.cpp)
target_link_libraries(foamscope_viz PRIVATE foamscope_mesh VTK::IOGeometry VTK::IOParallel)
foamscope_proxy(vtkFoamScopeOnMesh.h on_mesh.xml)

foamscope_unit_test(mesh_test SOURCES tests/mesh_test.cpp LIBRARIES foamscope_mesh ZLIB::ZLIB)
