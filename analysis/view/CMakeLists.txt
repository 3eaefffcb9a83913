target_sources(foamscope_analysis PRIVATE
    clock.cpp geometry.cpp graph.cpp history.cpp notes.cpp rank_course.cpp run.cpp shared_run.cpp
    step_waits.cpp tables.cpp)

foamscope_unit_test(view_test
    SOURCES tests/run_test.cpp LIBRARIES foamscope_analysis foamscope_generator)
