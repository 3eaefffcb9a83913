add_library(foamscope_tune STATIC
    apply.cpp candidates.cpp change.cpp dictionary.cpp expansion.cpp fields.cpp judge.cpp launcher.cpp
    mesh_candidates.cpp meshes.cpp patch.cpp process.cpp residuals.cpp run_candidates.cpp search.cpp
    signals.cpp solver_candidates.cpp subject.cpp summary_json.cpp summary_text.cpp timeline.cpp
    trial.cpp tune.cpp workspace.cpp)
target_link_libraries(foamscope_tune
    PUBLIC foamscope_analysis foamscope_renumber
    PRIVATE foamscope_launchers fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
# It waits for solvers nearly all the time.
target_compile_options(foamscope_tune PRIVATE -O1)

foamscope_unit_test(tune_test
    SOURCES tests/apply_test.cpp tests/checks_test.cpp tests/dictionary_test.cpp
    LIBRARIES foamscope_tune)

if(FOAMSCOPE_TESTS)
    add_executable(force_changes tests/force_changes.cpp)
    target_link_libraries(force_changes PRIVATE foamscope_tune)
    target_compile_options(force_changes PRIVATE -O0)
    foamscope_test_output(force_changes)
endif()
