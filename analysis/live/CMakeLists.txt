add_library(foamscope_live STATIC
    capture_finder.cpp file_tail.cpp json_line.cpp level_feed.cpp live_run.cpp recent_steps.cpp
    screen.cpp show.cpp view.cpp watcher.cpp)
target_link_libraries(foamscope_live
    PUBLIC foamscope_analysis PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

foamscope_unit_test(live_test
    SOURCES tests/live_test.cpp LIBRARIES foamscope_live foamscope_generator)
