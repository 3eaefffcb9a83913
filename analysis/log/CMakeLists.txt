add_library(foamscope_log STATIC
    clocks.cpp diagnosis.cpp files.cpp gaps.cpp header.cpp iteration_cost.cpp json.cpp lines.cpp log.cpp
    off_cpu.cpp page.cpp periodic_writes.cpp reader.cpp regions.cpp report.cpp solver_tally.cpp
    syntax.cpp)
target_link_libraries(foamscope_log
    PUBLIC foamscope_analysis PRIVATE fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)

foamscope_fuzzer(fuzz_log SOURCES tests/fuzz_log.cpp LIBRARIES foamscope_log)
