add_library(foamscope_renumber STATIC case.cpp case_files.cpp control.cpp new_case.cpp)
target_link_libraries(foamscope_renumber PUBLIC foamscope_foam PRIVATE fmt::fmt)
