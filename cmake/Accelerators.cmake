include_guard(GLOBAL)
include(CheckCSourceCompiles)

# sonde_find_model(MODEL HEADER [FITS source] [find_path's arguments...]) looks for the headers of an
# accelerator's programming model, in SONDE_<MODEL>_INCLUDE_DIR. It sets SONDE_HAS_<MODEL> if they
# are there, and if the source, which stands for what the adapter needs of them, compiles.
function(sonde_find_model model header)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" FITS "")
  string(TOUPPER ${model} key)
  set(folder SONDE_${key}_INCLUDE_DIR)
  find_path(${folder} ${header} ${arg_UNPARSED_ARGUMENTS} DOC "The folder that holds ${header}")
  if(NOT "${${folder}}" STREQUAL "${SONDE_${key}_CHECKED}")
    unset(SONDE_HAS_${key} CACHE)
    set(SONDE_${key}_CHECKED "${${folder}}" CACHE INTERNAL "")
  endif()
  if(NOT EXISTS ${${folder}}/${header})
    set(SONDE_HAS_${key} "" CACHE INTERNAL "")
  elseif(arg_FITS)
    set(CMAKE_REQUIRED_INCLUDES ${PROJECT_SOURCE_DIR}/src ${${folder}} ${SONDE_CUDA_INCLUDE_DIR})
    list(FILTER CMAKE_REQUIRED_INCLUDES EXCLUDE REGEX "NOTFOUND$")
    set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    check_c_source_compiles("#include \"${CMAKE_CURRENT_SOURCE_DIR}/${arg_FITS}\"" SONDE_HAS_${key})
  else()
    set(SONDE_HAS_${key} 1 CACHE INTERNAL "")
  endif()
  if(SONDE_HAS_${key})
    message(STATUS "${model} adapter: headers in ${${folder}}")
  else()
    message(STATUS "No ${header} that fits, so ${model} will not be measured. "
                   "Install it, or set ${folder}.")
  endif()
endfunction()

set(SONDE_CUDA_HINTS $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda CACHE INTERNAL "")
find_path(SONDE_CUDA_INCLUDE_DIR cuda.h HINTS ${SONDE_CUDA_HINTS} PATH_SUFFIXES include
          DOC "The folder that holds cuda.h")
