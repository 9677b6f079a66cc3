add_executable(sonde-keeper main.c)
set_target_properties(sonde-keeper PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sonde)
target_link_libraries(sonde-keeper PRIVATE sonde_record)
install(TARGETS sonde-keeper RUNTIME DESTINATION lib/sonde)
