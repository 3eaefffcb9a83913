set(shared
    balance.cpp better_solver.cpp decomposition.cpp find_all.cpp finding.cpp function_objects.cpp
    imbalance.cpp network.cpp phrases.cpp placement.cpp review.cpp solver_use.cpp tolerance.cpp)
set(rules
    function_object_cost.cpp gamg_coarsest_level.cpp halo_volume.cpp large_local_messages.cpp
    linear_solver_cost.cpp load_imbalance.cpp max_iterations_hit.cpp
    memory_bandwidth.cpp memory_growth.cpp
    mesh_motion_cost.cpp mesh_ordering.cpp oversubscribed.cpp poor_placement.cpp
    reduction_latency.cpp slow_rank.cpp slowdown_over_time.cpp startup_cost.cpp
    too_few_cells_per_rank.cpp unbound_ranks.cpp write_cost.cpp)
target_sources(foamscope_analysis PRIVATE ${shared} ${rules})

foamscope_unit_test(rules_test SOURCES tests/rules_test.cpp LIBRARIES foamscope_analysis)
if(FOAMSCOPE_TESTS)
    target_compile_definitions(rules_test PRIVATE
        FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests/fixtures")
endif()
