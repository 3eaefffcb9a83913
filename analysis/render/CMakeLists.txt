target_sources(foamscope_analysis PRIVATE
    code_tables.cpp cost.cpp developer.cpp engineer.cpp hpc.cpp json.cpp json_diagnosis.cpp
    machine_tables.cpp markdown.cpp message_tables.cpp report.cpp roles.cpp scope_waits.cpp
    terminal.cpp time_tables.cpp wait_tables.cpp words.cpp
    backend_tables.cpp)

foamscope_unit_test(render_test SOURCES tests/render_test.cpp LIBRARIES foamscope_analysis)
