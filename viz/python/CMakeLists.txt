# The package is embedded in the plugin. ParaView's embedding takes a comment that begins with
# "if", "else" or "endif" for the C preprocessor's.
set(modules __init__ charts lettering look mesh scenes)
list(TRANSFORM modules REPLACE ".+" "foamscope_layout/\\0.py")
set_property(GLOBAL PROPERTY foamscope_python_modules ${modules})

set(script ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/foamscope-pictures)
configure_file(foamscope_pictures.py ${script} COPYONLY)
install(PROGRAMS ${script} DESTINATION bin COMPONENT paraview_plugins)
