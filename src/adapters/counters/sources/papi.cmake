# Only the header is needed to build. The library is loaded when one of its events is asked for.
find_path(SONDE_PAPI_INCLUDE_DIR papi.h HINTS ENV PAPI_DIR ENV PAPI_ROOT PATH_SUFFIXES include)
find_library(SONDE_PAPI_LIBRARY papi HINTS ENV PAPI_DIR ENV PAPI_ROOT PATH_SUFFIXES lib)
if(SONDE_PAPI_INCLUDE_DIR AND SONDE_PAPI_LIBRARY)
  get_filename_component(papi_file ${SONDE_PAPI_LIBRARY} REALPATH)
  target_include_directories(sonde_counter_sources SYSTEM PRIVATE ${SONDE_PAPI_INCLUDE_DIR})
  set_property(SOURCE sources/papi_library.c APPEND PROPERTY COMPILE_DEFINITIONS
               SONDE_PAPI_LIBRARY="${papi_file}")
  message(STATUS "sonde: PAPI's events come from ${papi_file}")
else()
  message(STATUS "sonde: PAPI was not found (set PAPI_DIR), so its names of events are off")
endif()
