cmake_minimum_required(VERSION 3.18)
project(sonde VERSION 0.1.0 LANGUAGES C ASM)

option(SONDE_WERROR "Treat compiler warnings as errors" OFF)
option(SONDE_SANITIZE "Build the sonde command and the unit tests with ASan and UBSan" OFF)
option(SONDE_FUZZ "Build the fuzzer too; needs Clang, SONDE_SANITIZE and SONDE_TESTS" OFF)
option(SONDE_TESTS "Build the unit tests" OFF)
option(SONDE_COMMAND "Build the sonde command, and not only what goes into measured programs" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an install, so that build/bin/sonde works in place.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE SONDE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wundef -Wvla $<$<BOOL:${SONDE_WERROR}>:-Werror>
                    -ffunction-sections -fdata-sections
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
include_directories(src)

find_package(PkgConfig REQUIRED)
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
include(cmake/Layers.cmake)
if(SONDE_FUZZ)
  # Unlike GCC's, Clang's check of pointers objects to NULL + 0, the end of an empty array.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
endif()

set(layers base record keeper runtime adapters)
if(SONDE_COMMAND)
  list(APPEND layers analysis views export html cli)
endif()
foreach(layer IN LISTS layers)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

if(SONDE_COMMAND)
  add_subdirectory(bench/generator)
endif()
add_subdirectory(packaging)

if(SONDE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  if(SONDE_COMMAND)
    add_subdirectory(tests/fuzz)
    add_subdirectory(tests/races)
  endif()
endif()
