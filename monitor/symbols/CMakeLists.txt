# The function object links this part alone.
add_library(foamscope_scope_names STATIC names.cpp)

add_library(foamscope_symbols STATIC
    detour.cpp layout.cpp mesh_hooks.cpp scope_hooks.cpp solver_hooks.cpp time_hooks.cpp watch.cpp)
target_link_libraries(foamscope_symbols PUBLIC foamscope_monitor PRIVATE foamscope_scope_names)

add_library(foamscope_case_files OBJECT case_files.cpp dictionary.cpp)
target_link_libraries(foamscope_case_files PUBLIC foamscope_foam)
add_library(foamscope-case-files MODULE)
target_link_libraries(foamscope-case-files PRIVATE foamscope_case_files)
set_target_properties(foamscope-case-files PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
foamscope_guest_library(foamscope-case-files exports.map)

foamscope_unit_test(symbols_test
    SOURCES tests/symbols_test.cpp LIBRARIES foamscope_case_files foamscope_symbols)
if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
endif()
