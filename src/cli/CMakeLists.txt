file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sonde ${sources})
target_link_libraries(sonde PRIVATE sonde_export sonde_views sonde_counter_rehearsal)
install(TARGETS sonde RUNTIME DESTINATION bin)
