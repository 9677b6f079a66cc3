find_package(ZLIB REQUIRED)
sonde_layer(export sonde_analysis ${ZLIB_LIBRARIES})
target_link_libraries(sonde_analysis PUBLIC ${ZLIB_LIBRARIES}) # for the checksums of debug links
