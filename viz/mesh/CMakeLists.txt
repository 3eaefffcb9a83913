# What needs no VTK: a case's mesh, and its match with a capture.
add_library(foamscope_mesh STATIC
    addressing.cpp cell_order.cpp lists.cpp match.cpp region_ranks.cpp shape.cpp sources.cpp)
target_link_libraries(foamscope_mesh PUBLIC foamscope_analysis foamscope_foam PRIVATE fmt::fmt)

target_sources(foamscope_viz PRIVATE
    paint.cpp painter.cpp processes.cpp survey.cpp upstream.cpp vtkFoamScopeOnMesh.cpp)
target_link_libraries(foamscope_viz PRIVATE foamscope_mesh VTK::IOGeometry VTK::IOParallel)
foamscope_proxy(vtkFoamScopeOnMesh.h on_mesh.xml)

foamscope_unit_test(mesh_test SOURCES tests/mesh_test.cpp LIBRARIES foamscope_mesh ZLIB::ZLIB)
