target_sources(foamscope_panel PRIVATE
    chart_tabs.cpp dock.cpp grid_figures.cpp loader.cpp pipeline.cpp plot.cpp report_view.cpp
    time_figures.cpp)
target_link_libraries(foamscope_panel PUBLIC ParaView::RemotingViews)
# No class here has signals or slots of its own.
set_target_properties(foamscope_panel PROPERTIES AUTOMOC OFF)
paraview_plugin_add_dock_window(CLASS_NAME FoamScopeDock DOCK_AREA Right
    INTERFACES interfaces SOURCES sources)
foamscope_interfaces(INTERFACES ${interfaces} SOURCES ${sources})
