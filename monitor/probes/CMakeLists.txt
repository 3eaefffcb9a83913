add_library(foamscope_probes OBJECT
    code_map.cpp components.cpp function_names.cpp phase_counters.cpp probes.cpp
    sample_buffer.cpp sample_timer.cpp sampler.cpp scheduler.cpp stack_sample.cpp)
target_sources(foamscope_monitor PRIVATE $<TARGET_OBJECTS:foamscope_probes>)
# Before glibc 2.34, the timers are in a library of their own.
target_link_libraries(foamscope_monitor PRIVATE rt ${CMAKE_DL_LIBS})

target_compile_definitions(foamscope_probes PRIVATE FOAMSCOPE_HAS_LIBDW=$<BOOL:${libdw_FOUND}>)
if(libdw_FOUND)
    target_sources(foamscope_probes PRIVATE object_file.cpp resolve.cpp)
    target_link_libraries(foamscope_probes PRIVATE PkgConfig::libdw)
    target_link_libraries(foamscope_monitor PRIVATE PkgConfig::libdw)
endif()

# PAPI is not linked but loaded. Only a development package has the name without a version.
if(PAPI_INCLUDE_DIR AND PAPI_LIBRARY)
    file(REAL_PATH ${PAPI_LIBRARY} papi_file)
    target_sources(foamscope_probes PRIVATE kernel_events.cpp papi.cpp)
    target_include_directories(foamscope_probes SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
    target_compile_definitions(foamscope_probes PRIVATE FOAMSCOPE_PAPI_LIBRARY="${papi_file}")
endif()

if(FOAMSCOPE_TESTS AND libdw_FOUND AND papi_file)
    add_subdirectory(tests)
endif()
