sonde_layer(export sonde_analysis)

# sonde_optional_format(NAME FOUND LIBRARY_NAME LIBRARY...) links the format in the folder NAME, in
# lower case, if the variable FOUND is true and SONDE_NAME, in upper case, is on. Else it leaves it out.
function(sonde_optional_format name found library_name)
  string(TOUPPER ${name} switch)
  string(TOLOWER ${name} folder)
  option(SONDE_${switch} "Build the export to ${name}, if ${library_name} is found" ON)
  if(SONDE_${switch} AND ${found})
    message(STATUS "Export to ${name}: with ${library_name}")
    target_link_libraries(sonde_export PUBLIC ${ARGN})
    set_property(SOURCE formats.c APPEND PROPERTY COMPILE_DEFINITIONS SONDE_HAVE_${switch})
  else()
    message(STATUS "No ${library_name} is used, so there is no export to ${name}")
    get_target_property(sources sonde_export SOURCES)
    list(FILTER sources EXCLUDE REGEX "/${folder}/[^/]*$")
    set_target_properties(sonde_export PROPERTIES SOURCES "${sources}")
  endif()
endfunction()

# pkg-config's file for OTF2 is not installed everywhere, and Debian renames the library.
find_path(SONDE_OTF2_INCLUDE_DIR otf2/otf2.h)
find_library(SONDE_OTF2_LIBRARY NAMES otf2 open-trace-format2)
if(SONDE_OTF2_INCLUDE_DIR AND SONDE_OTF2_LIBRARY)
  file(STRINGS ${SONDE_OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h otf2_is_usable
       REGEX "define OTF2_VERSION_MAJOR +3")
  target_include_directories(sonde_export SYSTEM PRIVATE ${SONDE_OTF2_INCLUDE_DIR})
endif()
sonde_optional_format(OTF2 otf2_is_usable "libotf2 of version 3" ${SONDE_OTF2_LIBRARY})

# The database holds the tables of the views.
find_package(SQLite3 QUIET)
sonde_optional_format(SQLite SQLite3_FOUND libsqlite3 sonde_views SQLite::SQLite3)
