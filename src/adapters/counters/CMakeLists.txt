# The sources of counters serve both halves; see source.h. A source that needs something of the
# build says so in sources/NAME.cmake, to the target sonde_counter_sources.
file(GLOB sources CONFIGURE_DEPENDS sources/*.c)
set(names)
foreach(file IN LISTS sources)
  if(file MATCHES "/([a-z0-9]+)\\.c$")
    list(APPEND names sonde_${CMAKE_MATCH_1}_source)
  endif()
endforeach()
list(JOIN names ", &" addresses)
list(JOIN names ", " names)
file(CONFIGURE OUTPUT sources.c CONTENT [[
#include "adapters/counters/select.h"
extern const struct sonde_counter_source @names@;
const struct sonde_counter_source *const sonde_counter_sources[] = {&@addresses@, 0};
]] @ONLY)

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
