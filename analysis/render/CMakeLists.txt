target_sources(foamscope_analysis PRIVATE
    json.cpp roles.cpp table.cpp text.cpp text_details.cpp words.cpp)
