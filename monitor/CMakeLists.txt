add_library(foamscope_monitor STATIC
    core/io_hooks.cpp core/machine.cpp core/monitor.cpp core/process.cpp core/recorder.cpp
    core/scope_tree.cpp core/spool.cpp core/summary.cpp core/trace_schedule.cpp core/tracer.cpp
    core/transport_meter.cpp)
target_link_libraries(foamscope_monitor
    PUBLIC foamscope_format foamscope_intercept PRIVATE foamscope_topology PkgConfig::hwloc)
add_subdirectory(probes)
add_subdirectory(symbols)

add_library(foamscope_tree_switch STATIC trees/trees.cpp)
target_link_libraries(foamscope_tree_switch
    PUBLIC foamscope_topology PRIVATE foamscope_collectives foamscope_intercept foamscope_mpi)

add_library(foamscope-preload SHARED
    preload/backends.cpp preload/exports.cpp preload/loading.cpp preload/meeting.cpp
    preload/place.cpp preload/run_facts.cpp preload/session.cpp preload/transport.cpp
    preload/warning.cpp)
target_link_libraries(foamscope-preload
    PRIVATE foamscope_calibration foamscope_monitor foamscope_mpi foamscope_reorder
        foamscope_symbols foamscope_tree_switch)
add_dependencies(foamscope-preload foamscope-case-files foamscope-mapper)
foamscope_guest_library(foamscope-preload preload/exports.map)

if(OpenFOAM_FOUND)
    add_subdirectory(openfoam)
endif()

foamscope_unit_test(monitor_test
    SOURCES core/tests/scope_tree_test.cpp core/tests/spool_test.cpp core/tests/summary_test.cpp
        core/tests/trace_schedule_test.cpp core/tests/transport_meter_test.cpp
    LIBRARIES foamscope_monitor)
if(FOAMSCOPE_TESTS)
    add_subdirectory(tests)
endif()
