target_sources(foamscope_mapping PRIVATE
    anneal.cpp bisection.cpp descent.cpp even_out.cpp greedy.cpp linear.cpp multisection.cpp
    overflow.cpp piece.cpp round_robin.cpp scotch.cpp search.cpp shares.cpp stations.cpp
    strategies.cpp swaps.cpp)
find_package(Threads REQUIRED)
target_link_libraries(foamscope_mapping PRIVATE Threads::Threads)
if(Scotch_FOUND)
    target_sources(foamscope_mapping PRIVATE scotch_library.cpp)
    target_include_directories(foamscope_mapping SYSTEM PRIVATE ${Scotch_INCLUDE_DIR})
    target_link_libraries(foamscope_mapping PRIVATE ${Scotch_LIBRARIES})
else()
    target_sources(foamscope_mapping PRIVATE scotch_missing.cpp)
endif()

foamscope_unit_test(strategies_test SOURCES tests/strategies_test.cpp LIBRARIES foamscope_mapping)
