# Debian has no /usr/etc; share/foamscope has the same dictionary. Its manual pages are compressed.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}/main${CPACK_PACKAGING_INSTALL_PREFIX})
file(REMOVE_RECURSE ${prefix}/etc)
if(EXISTS ${prefix}/share/man)
    execute_process(COMMAND gzip -9nr ${prefix}/share/man COMMAND_ERROR_IS_FATAL ANY)
endif()
