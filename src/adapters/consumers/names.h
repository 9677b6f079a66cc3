/* Finds a node's region in the process's own record. The guard is busy. */
#ifndef SONDE_ADAPTERS_CONSUMERS_NAMES_H
#define SONDE_ADAPTERS_CONSUMERS_NAMES_H

#include "runtime/thread.h"

/* NULL for want of memory. Takes a lock only the first time that a thread asks about a node. */
const struct sonde_rec_region *sonde_consumers_region(struct sonde_thread *thread, uint32_t node);

void sonde_consumers_forget_names(void);

#endif
