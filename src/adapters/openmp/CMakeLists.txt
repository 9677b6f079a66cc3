file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
sonde_adapter(openmp ${sources})
target_link_options(sonde_preload PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
