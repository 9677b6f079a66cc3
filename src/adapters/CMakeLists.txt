# libsonde.so: the runtime, and the part of every adapter that must be in the process from its start.
add_library(sonde_preload SHARED ${CMAKE_CURRENT_BINARY_DIR}/table.c)
set_target_properties(sonde_preload PROPERTIES OUTPUT_NAME sonde)
target_compile_options(sonde_preload PRIVATE -fasynchronous-unwind-tables -fno-plt)
target_link_libraries(sonde_preload PRIVATE -Wl,--whole-archive sonde_runtime -Wl,--no-whole-archive)
target_link_options(sonde_preload PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:--gc-sections
                    $<$<NOT:$<BOOL:${SONDE_SANITIZE}>>:LINKER:-z,defs>)
install(TARGETS sonde_preload LIBRARY DESTINATION lib)

# sonde_adapter(NAME SOURCE...) adds sources to libsonde.so. One of them defines
# `const struct sonde_adapter sonde_NAME_adapter`, which thereby joins the runtime's table.
function(sonde_adapter name)
  add_library(sonde_adapter_${name} OBJECT ${ARGN})
  # Other models of thread-local storage may call malloc, also in a signal handler.
  target_compile_options(sonde_adapter_${name} PRIVATE -fasynchronous-unwind-tables -fno-plt
                         -ftls-model=initial-exec)
  target_link_libraries(sonde_preload PRIVATE sonde_adapter_${name})
  set_property(GLOBAL APPEND PROPERTY SONDE_ADAPTERS ${name})
endfunction()

set(SONDE_MODULE_OPTIONS -fasynchronous-unwind-tables -fno-plt)

# sonde_module(NAME SOURCE...) makes lib/sonde/NAME.so, a part that is loaded only on demand.
function(sonde_module name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sonde
                        SKIP_BUILD_RPATH ON)
  target_compile_options(${name} PRIVATE ${SONDE_MODULE_OPTIONS})
  target_link_libraries(${name} PRIVATE sonde_preload sonde_base)
  target_link_options(${name} PRIVATE LINKER:--gc-sections
                      $<$<NOT:$<BOOL:${SONDE_SANITIZE}>>:LINKER:-z,defs>)
  install(TARGETS ${name} LIBRARY DESTINATION lib/sonde)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

get_property(adapters GLOBAL PROPERTY SONDE_ADAPTERS)
list(TRANSFORM adapters REPLACE ".+" "sonde_\\0_adapter")
sonde_table(table.c runtime/adapter.h sonde_adapter sonde_adapters ${adapters})
