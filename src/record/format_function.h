/* What is recorded of functions that the compiler has instrumented. Their regions are of
 * SONDE_KIND_FUNCTION, and the first frame below one's node is the function's own.
 * A call is counted when it begins. */
#ifndef SONDE_RECORD_FORMAT_FUNCTION_H
#define SONDE_RECORD_FORMAT_FUNCTION_H

#include "record/format.h"

enum {
    SONDE_REC_FUNCTION_SITE = SONDE_REC_FUNCTION_TYPES,
};

enum sonde_function_flag {
    /* Some calls went uncounted: it was switched off, or ran while sonde's own code did. */
    SONDE_FUNCTION_CALLS_MISSED = 1 << 0,
};

/* Names a region after the function at an address. It precedes the region's nodes. */
struct sonde_rec_function_site {
    struct sonde_rec_entry entry;
    uint32_t region;
    uint32_t module;
    uint32_t flags;   /* enum sonde_function_flag; they may be set at any time */
    uint64_t address; /* anywhere in the function, less the load bias */
};

#endif
