/* What is recorded of functions that the compiler has instrumented. Their regions are of
 * SONDE_KIND_FUNCTION, and the first frame below one's node is the function's own. */
#ifndef SONDE_RECORD_FORMAT_FUNCTION_H
#define SONDE_RECORD_FORMAT_FUNCTION_H

#include "record/format.h"

enum {
    SONDE_REC_FUNCTION_SITE = SONDE_REC_FUNCTION_TYPES,
};

/* Names a region after the function at an address. It precedes the region's nodes. */
struct sonde_rec_function_site {
    struct sonde_rec_entry entry;
    uint32_t region;
    uint32_t module;
    uint32_t reserved;
    uint64_t address; /* anywhere in the function, less the load bias */
};

#endif
