target_sources(foamscope_analysis PRIVATE
    cost.cpp json.cpp json_diagnosis.cpp roles.cpp scope_waits.cpp table.cpp text.cpp text_details.cpp words.cpp)
