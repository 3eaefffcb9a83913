# How a project of your own uses the library. Name foamscope's prefix in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.21)
project(tube LANGUAGES CXX)

if(NOT TARGET foamscope::particles)
    find_package(foamscope REQUIRED)
endif()

add_executable(tube tube.cpp)
target_link_libraries(tube PRIVATE foamscope::particles)
set_source_files_properties(tube.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
