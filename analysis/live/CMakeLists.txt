add_library(foamscope_live INTERFACE)
