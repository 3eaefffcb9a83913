add_library(foamscope_choice STATIC choice.cpp)

add_library(foamscope_loader SHARED loader.cpp)
set_target_properties(foamscope_loader PROPERTIES OUTPUT_NAME foamScope)
target_link_libraries(foamscope_loader PRIVATE foamscope_choice ${CMAKE_DL_LIBS})
foamscope_guest_library(foamscope_loader exports.map)

foamscope_unit_test(loader_test SOURCES tests/choice_test.cpp LIBRARIES foamscope_choice)
