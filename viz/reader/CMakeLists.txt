target_sources(foamscope_viz PRIVATE vtkFoamScopeReader.cpp)
foamscope_proxy(vtkFoamScopeReader.h reader.xml)
