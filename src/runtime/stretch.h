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

enum {
    SONDE_MAX_STRETCH_NAME = 1024,   /* bytes; the rest of a name is cut off */
    SONDE_MAX_STRETCH_NAMES = 100000 /* in a process; later names share the region "other" */
};

struct sonde_scope;
struct sonde_thread;

/* The one region with this name and kind, of SONDE_CLASS_WORK. The name is copied. NULL for want of
 * memory, which the functions below accept. */
SONDE_EXPORT const struct sonde_region *sonde_stretch_named(const char *name,
                                                            enum sonde_region_kind kind);

/* The same for a name that need not end in NUL. A NUL within it ends it. */
SONDE_EXPORT const struct sonde_region *sonde_stretch_named_by(const char *name, size_t length,
                                                               enum sonde_region_kind kind);

/* One that begins in a pause counts from the end of the pause, and not at all if it ends first. */
SONDE_EXPORT void sonde_stretch_begin(const struct sonde_region *region, struct sonde_frame from);

/* Wrong nesting gets one warning, and recording goes on. */
SONDE_EXPORT void sonde_stretch_end(const struct sonde_region *region);

/* Ends the thread's innermost stretch of this kind. */
SONDE_EXPORT void sonde_stretch_pop(enum sonde_region_kind kind);

/* The rest are for the thread itself, with the guard busy. */

/* Ends and counts the stretches within `scope`, without a warning: for the owner of a scope that is
 * about to end, and with `thread->scopes` for the end of the thread. */
SONDE_EXPORT void sonde_stretches_end_within(struct sonde_thread *thread,
                                             const struct sonde_scope *scope);

/* Ends the values of the parameters that were set directly in `scope`, that of a function which is
 * returning. Unlike regions, they do not outlast it. */
SONDE_EXPORT void sonde_stretch_values_end(struct sonde_thread *thread,
                                           const struct sonde_scope *scope);

/* A pause is over: tells the thread's observers of the stretches that began in it. */
void sonde_stretches_wake(struct sonde_thread *thread);

/* For the child of a fork. Regions stay valid. */
void sonde_stretch_names_unlock(void);

#endif
