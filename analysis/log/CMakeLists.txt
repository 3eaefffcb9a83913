add_library(foamscope_log INTERFACE)
