# Every tests/unit/LAYER/test_NAME.c is one cmocka program, LAYER_test_NAME. It is linked with the
# other C files of its folder and with the library sonde_LAYER, where there is one.
#
# A folder with special needs adds a CMakeLists.txt. That file runs after the folder's targets are
# made, finds them listed in SONDE_UNIT_TARGETS, and may change them or add more.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_custom_target(unit-tests)
add_compile_options(-Wno-psabi) # notes on compilers older than GCC 4.4

set(time_limit 120)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(time_limit 900)
endif()

function(sonde_unit_folder layer)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")

  set(SONDE_UNIT_TARGETS)
  foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    set(target ${layer}_${name})
    add_executable(${target} ${source} ${helpers})
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:sonde_${layer}> sonde_base
                                            PkgConfig::CMOCKA)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${layer}/${name} COMMAND ${target})
    set_tests_properties(${layer}/${name} PROPERTIES TIMEOUT ${time_limit})
    add_dependencies(unit-tests ${target})
    list(APPEND SONDE_UNIT_TARGETS ${target})
  endforeach()

  if(EXISTS ${folder}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endfunction()

file(GLOB layers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.c)
list(TRANSFORM layers REPLACE "/.*" "")
list(REMOVE_DUPLICATES layers)
if(NOT SONDE_COMMAND)
  list(REMOVE_ITEM layers analysis views export html cli)
endif()
foreach(layer ${layers})
  sonde_unit_folder(${layer})
endforeach()
