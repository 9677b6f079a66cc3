file(GLOB web CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*.js ${PROJECT_SOURCE_DIR}/web/*.css
     ${PROJECT_SOURCE_DIR}/web/*.html)
set(embed ${PROJECT_SOURCE_DIR}/tools/embed_web.py)
add_custom_command(OUTPUT assets.c
                   COMMAND Python3::Interpreter ${embed} ${PROJECT_SOURCE_DIR}/web assets.c
                   DEPENDS ${embed} ${web} VERBATIM)
sonde_layer(html sonde_export sonde_views)
target_sources(sonde_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
