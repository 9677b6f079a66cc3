# Only UCX's headers are needed: the library is the one that the measured program loads.
include(CheckCSourceCompiles)
find_path(SONDE_UCX_INCLUDE_DIR uct/api/uct.h DOC "The folder that holds UCX's ucp, uct and ucs")
unset(SONDE_UCX_KNOWN CACHE)
if(EXISTS ${SONDE_UCX_INCLUDE_DIR}/uct/api/uct.h)
  set(CMAKE_REQUIRED_INCLUDES ${SONDE_UCX_INCLUDE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(CMAKE_REQUIRED_QUIET ON)
  check_c_source_compiles([[
    #include "versions.h"
    #include <ucp/api/ucp_version.h>
    _Static_assert(SONDE_UCX_IS_KNOWN(UCP_API_MAJOR, UCP_API_MINOR), "");
    int main(void) { return 0; }]] SONDE_UCX_KNOWN)
endif()

if(SONDE_UCX_KNOWN)
  message(STATUS "UCX adapter: headers in ${SONDE_UCX_INCLUDE_DIR}")
  sonde_adapter(ucx adapter.c endpoints.c interfaces.c library.c objects.c statistics.c traffic.c)
  target_include_directories(sonde_adapter_ucx SYSTEM PRIVATE ${SONDE_UCX_INCLUDE_DIR})
else()
  message(STATUS "No headers of a known UCX found, so --enable ucx will measure nothing. "
                 "Install them (libucx-dev), or set SONDE_UCX_INCLUDE_DIR.")
  sonde_adapter(ucx absent.c)
endif()
