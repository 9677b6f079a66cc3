# The sources of counters serve both halves; see source.h. A source that needs something of the
# build says so in sources/NAME.cmake, to the target sonde_counter_sources.
file(GLOB sources CONFIGURE_DEPENDS sources/*.c)
set(names)
foreach(file IN LISTS sources)
  if(file MATCHES "/([a-z0-9]+)\\.c$")
    list(APPEND names sonde_${CMAKE_MATCH_1}_source)
  endif()
endforeach()
sonde_table(sources.c adapters/counters/select.h sonde_counter_source sonde_counter_sources ${names})

add_library(sonde_counter_sources STATIC ${sources} select.c ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
target_compile_options(sonde_counter_sources PRIVATE -fasynchronous-unwind-tables -fno-plt)
target_link_libraries(sonde_counter_sources PUBLIC sonde_base ${CMAKE_DL_LIBS})
file(GLOB needs CONFIGURE_DEPENDS sources/*.cmake)
foreach(file IN LISTS needs)
  include(${file})
endforeach()

sonde_adapter(counters adapter.c background.c counter.c host.c series.c threads.c)
target_link_libraries(sonde_preload PRIVATE sonde_counter_sources)

add_library(sonde_counter_rehearsal OBJECT rehearsal.c)
target_link_libraries(sonde_counter_rehearsal PUBLIC sonde_counter_sources)
