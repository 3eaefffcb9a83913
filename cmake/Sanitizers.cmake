# The build behind scripts/sanitize and scripts/fuzz.

if(FOAMSCOPE_FUZZ)
    set(spared ${CMAKE_CURRENT_LIST_DIR}/sanitizers-spare.txt)
    add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
        -fsanitize-ignorelist=${spared} -fsanitize-coverage-ignorelist=${spared})
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

# foamscope_fuzzer(NAME SOURCES file... LIBRARIES target...)
# Other builds leave it out, but tell the linter how it is compiled.
function(foamscope_fuzzer name)
    if(NOT FOAMSCOPE_TESTS)
        return()
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    foamscope_test_output(${name})
    set_property(GLOBAL APPEND PROPERTY foamscope_fuzzers ${name})
endfunction()

# Makes the targets unit_tests and fuzzers. Call it when all of their parts are known.
function(foamscope_prepare_sanitized_tests)
    get_property(tests GLOBAL PROPERTY foamscope_unit_tests)
    get_property(fuzzers GLOBAL PROPERTY foamscope_fuzzers)
    add_custom_target(unit_tests DEPENDS ${tests} particles_test)
    add_custom_target(fuzzers DEPENDS ${fuzzers} fuzz_seeds)

    # Elsewhere, optimising takes longer than it saves.
    foreach(library format foam machine mapping read)
        target_compile_options(foamscope_${library} PRIVATE -O1)
    endforeach()

    set(libraries analysis compare export flag live log mesh predict tune)
    list(TRANSFORM libraries PREPEND foamscope_)
    foamscope_share_headers("${libraries}" <fmt/format.h> <nlohmann/json.hpp>)
    # This one has flags of its own.
    list(REMOVE_ITEM tests intercept_test)
    foamscope_share_headers("${tests};particles_test" <gmock/gmock.h> <rapidcheck.h>)
endfunction()

# Half of a unit's compilation would go to these headers. The targets must have like flags.
function(foamscope_share_headers targets)
    list(GET targets 0 first)
    target_precompile_headers(${first} PRIVATE ${ARGN}
        <algorithm> <filesystem> <fstream> <functional> <random> <ranges> <set> <thread> <variant>)
    foreach(target ${targets})
        target_compile_options(${target} PRIVATE -O0)
        if(NOT target STREQUAL first)
            target_precompile_headers(${target} REUSE_FROM ${first})
        endif()
    endforeach()
endfunction()
