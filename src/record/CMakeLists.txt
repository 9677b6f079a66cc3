sonde_layer(record sonde_base ${CMAKE_DL_LIBS})
