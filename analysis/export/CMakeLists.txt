add_library(foamscope_export STATIC
    csv.cpp new_files.cpp otf2.cpp perfetto.cpp slices.cpp vtk.cpp vtk_xml.cpp)
target_link_libraries(foamscope_export PUBLIC foamscope_analysis PRIVATE fmt::fmt)

file(READ show.py show_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS show.py)
configure_file(show_script.h.in show_script.h @ONLY)
target_include_directories(foamscope_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

pkg_check_modules(otf2 QUIET IMPORTED_TARGET otf2>=3)
if(otf2_FOUND)
    target_sources(foamscope_export PRIVATE otf2_archive.cpp otf2_records.cpp)
    target_link_libraries(foamscope_export PRIVATE PkgConfig::otf2)
    set_source_files_properties(otf2.cpp PROPERTIES COMPILE_DEFINITIONS FOAMSCOPE_HAS_OTF2)
else()
    foamscope_leave_out("the OTF2 export" "OTF2 3 (Debian's libopen-trace-format2-dev)")
endif()
