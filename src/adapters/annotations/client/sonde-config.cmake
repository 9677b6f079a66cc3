# find_package(sonde) gives two targets, for C, C++ and Fortran:
#   sonde::annotate  sonde's own annotations
#   sonde::scorep    the same, with Score-P's user macros switched on
get_filename_component(sonde_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(sonde_EXECUTABLE "${sonde_PREFIX}/bin/sonde")
set(sonde_FORTRAN_SOURCE "${sonde_PREFIX}/include/sonde/fortran/sonde.f90")
set(sonde_PYTHON_DIR "${sonde_PREFIX}/lib/sonde/python")

if(NOT TARGET sonde::annotate)
  add_library(sonde::annotate STATIC IMPORTED)
  set_target_properties(sonde::annotate PROPERTIES
    IMPORTED_LOCATION "${sonde_PREFIX}/lib/libsonde_annotate.a"
    INTERFACE_INCLUDE_DIRECTORIES "${sonde_PREFIX}/include;${sonde_PREFIX}/include/sonde/fortran"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")

  add_library(sonde::scorep INTERFACE IMPORTED)
  set_target_properties(sonde::scorep PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${sonde_PREFIX}/include/scorep"
    INTERFACE_COMPILE_DEFINITIONS SCOREP_USER_ENABLE
    INTERFACE_LINK_LIBRARIES sonde::annotate)
endif()
