/* Starts and stops the measuring machinery, on behalf of process.c. */
#ifndef SONDE_RUNTIME_RUNTIME_H
#define SONDE_RUNTIME_RUNTIME_H

#include "record/writer.h"

/* Fills in the clock's fields of a header that is about to be created. */
void sonde_runtime_stamp(struct sonde_rec_header *header);

/* Begins to measure into `writer`, and starts the adapters. */
void sonde_runtime_start(struct sonde_writer *writer);

/* The process is about to exit or to call exec: lets the adapters finish, and brings the header's
 * clock up to date. Other threads may go on measuring. */
void sonde_runtime_finish(void);

/* For the child of a fork: drops all that belongs to the parent's record, without writing to it.
 * Afterwards nothing is measured until sonde_runtime_start is called again. The parent's mappings
 * must be replaced by private memory, not unmapped, since a call in progress may still end. */
void sonde_runtime_forget(void);

#endif
