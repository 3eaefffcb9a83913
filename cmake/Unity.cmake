# Compiles a target's C++ files of one folder as one unit. Most of the time goes to the headers
# that they share, so this halves that of building and of linting.

# foamscope_unify(FOLDER...) does so for the targets in these folders and below.
function(foamscope_unify)
    foreach(folder ${ARGN})
        get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
        foreach(target ${targets})
            foamscope_unify_target(${target})
        endforeach()
        get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
        foamscope_unify(${below})
    endforeach()
endfunction()

function(foamscope_unify_target target)
    get_target_property(sources ${target} SOURCES)
    get_target_property(base ${target} SOURCE_DIR)
    list(FILTER sources INCLUDE REGEX "\\.(cpp|C)$")
    foreach(source ${sources})
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
        cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
        if(NOT is_generated)
            cmake_path(GET source PARENT_PATH folder)
            cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
            string(MAKE_C_IDENTIFIER ${folder} group)
            # Clang's analyzer looks into included files only in a unit that has this name.
            set_source_files_properties(${source} TARGET_DIRECTORY ${target}
                PROPERTIES UNITY_GROUP UnifiedSource_${group})
            set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
        endif()
    endforeach()
endfunction()
