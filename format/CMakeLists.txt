add_library(foamscope_format STATIC
    block.cpp bytes.cpp events.cpp facts.cpp location.cpp records.cpp records_builder.cpp scanner.cpp)
target_link_libraries(foamscope_format PRIVATE PkgConfig::zstd)
target_include_directories(foamscope_format SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

foamscope_unit_test(format_test
    SOURCES tests/codec_test.cpp tests/location_test.cpp tests/scanner_test.cpp
    LIBRARIES foamscope_format)
