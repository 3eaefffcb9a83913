target_sources(foamscope_analysis PRIVATE
    clock.cpp geometry.cpp graph.cpp history.cpp notes.cpp rank_course.cpp run.cpp shared_run.cpp
    step_waits.cpp tables.cpp)
