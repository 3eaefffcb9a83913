# The programs and libraries that the pytest files beside this one run.

foreach(program delays known_traffic large_blocks scenario)
    add_executable(${program} programs/${program}.cpp)
    target_link_libraries(${program} PRIVATE foamscope_mpi Threads::Threads)
    foamscope_test_output(${program})
endforeach()
target_sources(known_traffic PRIVATE
    programs/known_collectives.cpp programs/known_point_to_point.cpp)

add_library(other_tool SHARED programs/other_tool.cpp)
target_link_libraries(other_tool PRIVATE foamscope_mpi)
foamscope_test_output(other_tool)

add_library(skewed_clock SHARED programs/skewed_clock.cpp)
foamscope_test_output(skewed_clock)

if(OpenFOAM_FOUND)
    add_library(testAction SHARED programs/testAction.C)
    target_link_libraries(testAction PRIVATE OpenFOAM::OpenFOAM foamscope_mpi)
    foamscope_test_output(testAction)
endif()
