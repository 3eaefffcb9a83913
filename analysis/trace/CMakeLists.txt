target_sources(foamscope_analysis PRIVATE
    causes.cpp clock_curve.cpp clocks.cpp episode_reader.cpp episodes.cpp exchanges.cpp
    local_copies.cpp matching.cpp plan.cpp replay.cpp timeline.cpp transfer_sums.cpp
    wait_extension.cpp wait_states.cpp wait_sums.cpp waits.cpp)

foamscope_unit_test(waits_test
    SOURCES tests/local_copies_test.cpp tests/waits_test.cpp LIBRARIES foamscope_analysis)
