/* Tells the frames that are the program's from those that call paths leave out. */
#ifndef SONDE_ANALYSIS_FRAMES_H
#define SONDE_ANALYSIS_FRAMES_H

#include "analysis/symbols.h"

enum sonde_frame_role {
    SONDE_FRAME_SHOWN,
    SONDE_FRAME_START,   /* calls main, so that nothing above it is the program's */
    SONDE_FRAME_SUPPORT, /* hidden where MPI or OpenMP called it */
    SONDE_FRAME_SYSTEM,  /* likewise, and until the path has reached the program */
    SONDE_FRAME_SONDE,   /* from here on, always hidden */
    SONDE_FRAME_MPI,     /* the library or its bindings */
    SONDE_FRAME_OPENMP,
    SONDE_FRAME_DEVICE, /* the runtime or driver of an accelerator */
    SONDE_FRAME_KOKKOS, /* what lies between a dispatch and the program's own body */
};

/* `module_path` is empty for code outside any binary. */
enum sonde_frame_role sonde_frame_role(const char *module_path,
                                       const struct sonde_location *location);

/* Whether lines and inlined functions in this binary would mean nothing to its users, as in libm.
 */
bool sonde_module_is_opaque(const char *module_path);

#endif
