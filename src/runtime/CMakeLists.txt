sonde_layer(runtime sonde_record sonde_base ${CMAKE_DL_LIBS} pthread)
# Walks start in the runtime's own frames, so they need unwind tables whatever the user's flags say.
target_compile_options(sonde_runtime PRIVATE -fasynchronous-unwind-tables -fno-plt)
