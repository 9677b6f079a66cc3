include(${PROJECT_SOURCE_DIR}/cmake/Accelerators.cmake)
sonde_find_model(Kokkos impl/Kokkos_Profiling_C_Interface.h FITS kokkos.c
                 HINTS $ENV{Kokkos_ROOT}/include PATH_SUFFIXES trilinos kokkos)
if(SONDE_HAS_KOKKOS)
  sonde_module(kokkos kokkos.c)
  target_compile_options(kokkos PRIVATE -fno-optimize-sibling-calls) # stretches begin at its frames
  target_include_directories(kokkos SYSTEM PRIVATE ${SONDE_KOKKOS_INCLUDE_DIR})
endif()
