find_package(ZLIB REQUIRED)
sonde_layer(export sonde_analysis ${ZLIB_LIBRARIES})
target_link_libraries(sonde_analysis PUBLIC ${ZLIB_LIBRARIES}) # for the checksums of debug links

# pkg-config's file for OTF2 is not installed everywhere, and Debian renames the library.
option(SONDE_OTF2 "Build the export to OTF2, if libotf2 is found" ON)
find_path(SONDE_OTF2_INCLUDE_DIR otf2/otf2.h)
find_library(SONDE_OTF2_LIBRARY NAMES otf2 open-trace-format2)
if(SONDE_OTF2 AND SONDE_OTF2_INCLUDE_DIR AND SONDE_OTF2_LIBRARY)
  file(STRINGS ${SONDE_OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h otf2_is_usable
       REGEX "define OTF2_VERSION_MAJOR +3")
endif()
if(otf2_is_usable)
  message(STATUS "Export to OTF2: ${SONDE_OTF2_LIBRARY}")
  target_include_directories(sonde_export SYSTEM PRIVATE ${SONDE_OTF2_INCLUDE_DIR})
  target_link_libraries(sonde_export PUBLIC ${SONDE_OTF2_LIBRARY})
  set_property(SOURCE export.c APPEND PROPERTY COMPILE_DEFINITIONS SONDE_HAVE_OTF2)
else()
  message(STATUS "No libotf2 of version 3 is used, so there is no export to OTF2")
  get_target_property(sources sonde_export SOURCES)
  list(FILTER sources EXCLUDE REGEX "/otf2/[^/]*$")
  set_target_properties(sonde_export PROPERTIES SOURCES "${sources}")
endif()
