add_library(foamscope_tune INTERFACE)
