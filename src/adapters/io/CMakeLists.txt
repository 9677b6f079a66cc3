file(GLOB sources CONFIGURE_DEPENDS *.c)
sonde_adapter(io ${sources})
target_compile_options(sonde_adapter_io PRIVATE -fno-tree-slp-vectorize) # wide copies would stall
# SONDE_IO_FREQUENT must jump, or sonde would seem to be the caller.
set_property(SOURCE descriptors.c streams.c APPEND PROPERTY COMPILE_OPTIONS -O2
             -foptimize-sibling-calls)
