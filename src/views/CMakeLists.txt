sonde_layer(views sonde_analysis)
target_link_options(sonde_views INTERFACE -Wl,--whole-archive $<TARGET_FILE:sonde_views> -Wl,--no-whole-archive)
