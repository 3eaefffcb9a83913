# Finds the sourced OpenFOAM: a wmake installation or conda-forge's.
# Defines OpenFOAM_FOUND, OpenFOAM_VERSION, OpenFOAM_SIZES (such as DPInt32) and the target
# OpenFOAM::OpenFOAM.

set(_foam_root "$ENV{WM_PROJECT_DIR}")
file(GLOB _foam_conda_src "${_foam_root}/include/OpenFOAM-*/src")
find_path(OpenFOAM_SRC OpenFOAM/lnInclude/functionObject.H
    PATHS "${_foam_root}/src" ${_foam_conda_src} NO_DEFAULT_PATH)
find_library(OpenFOAM_LIBRARY OpenFOAM
    PATHS "$ENV{FOAM_LIBBIN}" "${_foam_root}/lib" NO_DEFAULT_PATH)

set(OpenFOAM_VERSION "$ENV{FOAM_API}")
if(EXISTS "${_foam_root}/META-INFO/api-info")
    file(STRINGS "${_foam_root}/META-INFO/api-info" OpenFOAM_VERSION REGEX "^api=")
    string(REPLACE "api=" "" OpenFOAM_VERSION "${OpenFOAM_VERSION}")
elseif(_foam_conda_src MATCHES "OpenFOAM-v?([0-9]+)/src$")
    set(OpenFOAM_VERSION ${CMAKE_MATCH_1})
endif()
if(OpenFOAM_VERSION GREATER_EQUAL 1912)
    set(OpenFOAM_SUPPORTED TRUE)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenFOAM
    REQUIRED_VARS OpenFOAM_LIBRARY OpenFOAM_SRC OpenFOAM_SUPPORTED VERSION_VAR OpenFOAM_VERSION)

if(OpenFOAM_FOUND AND NOT TARGET OpenFOAM::OpenFOAM)
    set(_foam_precision DP)
    set(_foam_label_size 32)
    if(NOT "$ENV{WM_PRECISION_OPTION}" STREQUAL "")
        set(_foam_precision $ENV{WM_PRECISION_OPTION})
    endif()
    if(NOT "$ENV{WM_LABEL_SIZE}" STREQUAL "")
        set(_foam_label_size $ENV{WM_LABEL_SIZE})
    endif()
    set(OpenFOAM_SIZES ${_foam_precision}Int${_foam_label_size})
    add_library(OpenFOAM::OpenFOAM INTERFACE IMPORTED)
    target_link_libraries(OpenFOAM::OpenFOAM INTERFACE ${OpenFOAM_LIBRARY})
    target_include_directories(OpenFOAM::OpenFOAM INTERFACE
        ${OpenFOAM_SRC}/OpenFOAM/lnInclude ${OpenFOAM_SRC}/OSspecific/POSIX/lnInclude)
    target_compile_definitions(OpenFOAM::OpenFOAM INTERFACE OPENFOAM=${OpenFOAM_VERSION}
        WM_${_foam_precision} WM_LABEL_SIZE=${_foam_label_size} NoRepository)

    # Before v2406, these declare constructors as Class<T>(...), which C++20 forbids. A mended copy
    # is read first, and its guard keeps the original out.
    foreach(_foam_header token.H DiagonalMatrix.H)
        file(READ ${OpenFOAM_SRC}/OpenFOAM/lnInclude/${_foam_header} _foam_text)
        string(REGEX REPLACE "(\n +(explicit )?(Compound|DiagonalMatrix))<(T|Type)>\\(" "\\1("
            _foam_mended "${_foam_text}")
        if(NOT _foam_mended STREQUAL _foam_text)
            set(_foam_copy ${PROJECT_BINARY_DIR}/mended/${_foam_header})
            file(CONFIGURE OUTPUT ${_foam_copy} CONTENT "#pragma GCC system_header\n@_foam_mended@" @ONLY)
            target_compile_options(OpenFOAM::OpenFOAM INTERFACE "-include${_foam_copy}")
        endif()
    endforeach()
endif()
