# The function object links this part alone.
add_library(foamscope_scope_names STATIC names.cpp)

add_library(foamscope_symbols STATIC
    case_files.cpp detour.cpp dictionary.cpp layout.cpp mesh_hooks.cpp scope_hooks.cpp
    solver_hooks.cpp time_hooks.cpp watch.cpp)
target_link_libraries(foamscope_symbols
    PUBLIC foamscope_monitor PRIVATE foamscope_foam foamscope_scope_names)

foamscope_unit_test(symbols_test SOURCES tests/symbols_test.cpp LIBRARIES foamscope_symbols)
if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
endif()
