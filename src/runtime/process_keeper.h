/* Starts the process that saves a spool at intervals. For process_record.c. */
#ifndef SONDE_RUNTIME_PROCESS_KEEPER_H
#define SONDE_RUNTIME_PROCESS_KEEPER_H

#include "record/spool.h"

/* Does nothing if the spool has a keeper. The program gets no child that it could wait for and no
 * SIGCHLD, and the keeper none of its descriptors. */
bool sonde_keeper_start(const struct sonde_spool *spool, struct sonde_error *error);

#endif
