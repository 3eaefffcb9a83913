target_sources(foamscope PRIVATE bash.cpp man.cpp manual.cpp zsh.cpp)

# foamscope_generate(KIND FILE): the program writes FILE, which is installed under the same path.
function(foamscope_generate kind file)
    cmake_path(GET file PARENT_PATH folder)
    set(output ${PROJECT_BINARY_DIR}/${file})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_custom_command(OUTPUT ${output} DEPENDS foamscope VERBATIM
        COMMAND foamscope --generate ${kind} > ${output}.new
        COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output})
    add_custom_target(foamscope_${kind} ALL DEPENDS ${output})
    install(FILES ${output} DESTINATION ${folder})
endfunction()

foamscope_generate(man share/man/man1/foamscope.1)
foamscope_generate(bash share/bash-completion/completions/foamscope)
foamscope_generate(zsh share/zsh/site-functions/_foamscope)
