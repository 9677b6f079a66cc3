/* What the record has of floating-point exceptions. See format.h and docs/fpe.md. */
#ifndef SONDE_RECORD_FORMAT_FPE_H
#define SONDE_RECORD_FORMAT_FPE_H

#include "record/format.h"

#define SONDE_REC_EXCEPTIONS ((enum sonde_rec_type)208)
#define SONDE_REC_EXCEPTION_GAPS ((enum sonde_rec_type)209)

/* The property of a process in which exceptions were trapped. */
#define SONDE_FPE_PROPERTY "fpe.unit"

/* In a traced run each kind is also a counter from this source, with a VALUE event of 1 for each
 * exception, as for a metric of format_user.h. */
#define SONDE_FPE_SOURCE "fpe"

enum sonde_exception {
    SONDE_EXCEPTION_INVALID,
    SONDE_EXCEPTION_DIVISION,
    SONDE_EXCEPTION_OVERFLOW,
    SONDE_EXCEPTION_KINDS
};

/* The key is an enum sonde_exception. EXCEPTIONS counts the instructions that raised it at a frame,
 * or within a measured call. EXCEPTION_GAPS, at node 0, counts the stretches in which the thread
 * did not trap it: if there is one, all of that thread's counts of it are lower bounds. */
struct sonde_rec_exceptions {
    struct sonde_rec_tally tally;
    uint64_t count;
    uint64_t first_ticks;
};

#endif
