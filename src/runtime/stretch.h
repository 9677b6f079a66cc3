/* Regions that the program begins and ends with two calls, in the same function or not: its own
 * annotations, and those of Kokkos, NVTX and the like.
 *
 * A stretch is a scope that borrows the frame of the scope around it. So a walk from inside goes as
 * far as the stretch's own did, and the analysis drops the frames that are there twice.
 *
 * Each function takes the guard itself, does nothing where it is busy or the process is not being
 * recorded, and keeps errno. */
#ifndef SONDE_RUNTIME_STRETCH_H
#define SONDE_RUNTIME_STRETCH_H

#include "runtime/tree.h"

/* The one region with this name and kind, of SONDE_CLASS_WORK. The name is copied. NULL for want of
 * memory, which the functions below accept. */
SONDE_EXPORT const struct sonde_region *sonde_stretch_named(const char *name,
                                                            enum sonde_region_kind kind);

SONDE_EXPORT void sonde_stretch_begin(const struct sonde_region *region, struct sonde_frame from);

/* Wrong nesting gets one warning, and recording goes on. */
SONDE_EXPORT void sonde_stretch_end(const struct sonde_region *region);

/* Ends the thread's innermost stretch of this kind. */
SONDE_EXPORT void sonde_stretch_pop(enum sonde_region_kind kind);

#endif
