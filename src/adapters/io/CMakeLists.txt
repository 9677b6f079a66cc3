sonde_adapter(io adapter.c aio.c booking.c calls.c descriptors.c file_systems.c files.c handles.c
              housekeeping.c mpi_io.c names.c streams.c)
target_compile_options(sonde_adapter_io PRIVATE -fno-tree-slp-vectorize) # wide copies would stall
