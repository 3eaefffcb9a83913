# Builds with the libraries that scripts/setup has fetched, and takes them along, so that an
# installation outlives the checkout.

set(FOAMSCOPE_PRIVATE_LIBRARIES "" CACHE PATH "The prefix of fetched libraries, set by Allwmake")
if(NOT IS_DIRECTORY "${FOAMSCOPE_PRIVATE_LIBRARIES}/runtime")
    return()
endif()

list(PREPEND CMAKE_PREFIX_PATH ${FOAMSCOPE_PRIVATE_LIBRARIES})
set(private_library_folders ${FOAMSCOPE_PRIVATE_LIBRARIES}/lib
    ${FOAMSCOPE_PRIVATE_LIBRARIES}/lib/${CMAKE_LIBRARY_ARCHITECTURE})

file(COPY ${FOAMSCOPE_PRIVATE_LIBRARIES}/runtime/
    DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/foamscope-libraries)
install(DIRECTORY ${FOAMSCOPE_PRIVATE_LIBRARIES}/runtime/ DESTINATION lib/foamscope-libraries)

# From lib, from bin and libexec, and from one and two folders below lib.
set(CMAKE_INSTALL_RPATH . ../lib .. ../..)
list(TRANSFORM CMAKE_INSTALL_RPATH REPLACE ".+" "$ORIGIN/\\0/foamscope-libraries")
# Unlike a RUNPATH, an RPATH also serves the libraries that these libraries need.
add_link_options(LINKER:--disable-new-dtags)
