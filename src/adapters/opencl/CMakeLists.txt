find_path(SONDE_OPENCL_HEADERS CL/cl.h DOC "The folder that holds CL/cl.h, of OpenCL 3.0")
set(headers)
if(SONDE_OPENCL_HEADERS)
  file(STRINGS ${SONDE_OPENCL_HEADERS}/CL/cl.h is_recent REGEX CL_VERSION_3_0)
  if(is_recent)
    set(headers ${SONDE_OPENCL_HEADERS})
  endif()
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/gates.S ${CMAKE_CURRENT_BINARY_DIR}/gates.c)
list(TRANSFORM headers APPEND /CL/cl.h OUTPUT_VARIABLE header)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tools ${Python3_EXECUTABLE} -B
          -m wrapgen.opencl ${CMAKE_C_COMPILER} ${CMAKE_CURRENT_BINARY_DIR} ${headers}
  DEPENDS ${PROJECT_SOURCE_DIR}/tools/wrapgen/opencl.py
          ${PROJECT_SOURCE_DIR}/tools/wrapgen/prototypes.py ${header}
  COMMENT "Generating OpenCL wrappers" VERBATIM)
sonde_adapter(opencl bind.c ${generated})

if(headers)
  message(STATUS "OpenCL adapter: headers in ${headers}")
  sonde_module(opencl calls.c commands.c driver.c memory.c pending.c queues.c)
  target_include_directories(opencl SYSTEM PRIVATE ${headers})
else()
  message(STATUS "No headers of OpenCL 3.0 found, so OpenCL will not be measured")
endif()
