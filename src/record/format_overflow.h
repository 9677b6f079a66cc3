/* What the record has of samples taken when a counter overflows. See format.h. */
#ifndef SONDE_RECORD_FORMAT_OVERFLOW_H
#define SONDE_RECORD_FORMAT_OVERFLOW_H

#include "record/format_sample.h"

/* A tally with the key 0, and the nodes and the layout of struct sonde_rec_samples. In place of CPU
 * time it has the events since each sample's predecessor. */
#define SONDE_REC_OVERFLOWS ((enum sonde_rec_type)159)

/* The property that names the event. */
#define SONDE_OVERFLOW_PROPERTY "overflow.event"

#endif
