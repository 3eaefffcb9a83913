target_sources(foamscope_viz PRIVATE
    case.cpp drawing.cpp shapes.cpp sizes.cpp vtkFoamScopeReader.cpp)
foamscope_proxy(vtkFoamScopeReader.h reader.xml)
