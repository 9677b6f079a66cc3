/* The words for the kinds of regions, which reports and consumers share. */
#ifndef SONDE_RECORD_KINDS_H
#define SONDE_RECORD_KINDS_H

#include "record/format.h"

#include <stddef.h>

/* NULL for a kind that this release does not know. */
static inline const char *sonde_kind_word(unsigned kind)
{
    static const char *const words[SONDE_KIND_COUNT] = {[SONDE_KIND_MPI] = "mpi",
                                                        [SONDE_KIND_THREAD] = "thread",
                                                        [SONDE_KIND_OPENMP] = "openmp",
                                                        [SONDE_KIND_USER] = "region",
                                                        [SONDE_KIND_PARAMETER] = "parameter",
                                                        [SONDE_KIND_FUNCTION] = "instrumented",
                                                        [SONDE_KIND_LIBRARY] = "library",
                                                        [SONDE_KIND_IO] = "io",
                                                        [SONDE_KIND_MEMORY] = "memory",
                                                        [SONDE_KIND_SHMEM] = "shmem",
                                                        [SONDE_KIND_DEVICE_API] = "device_api",
                                                        [SONDE_KIND_DEVICE] = "device",
                                                        [SONDE_KIND_KOKKOS] = "kokkos"};
    return kind < SONDE_KIND_COUNT ? words[kind] : NULL;
}

#endif
