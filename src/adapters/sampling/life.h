/* Keeps each thread slot's LIFE entry: how long its threads lived, and where and how long they ran.
 * The guard is busy. Functions that take a thread run on that thread, and are async-signal-safe. */
#ifndef SONDE_ADAPTERS_SAMPLING_LIFE_H
#define SONDE_ADAPTERS_SAMPLING_LIFE_H

#include "record/format_sample.h"
#include "runtime/adapter.h"
#include "runtime/thread.h"

void sonde_life_begin(struct sonde_thread *thread);
void sonde_life_end(struct sonde_thread *thread);

/* Brings the entries of all threads up to date, since those that are blocked cannot do so. */
void sonde_lives_tell(enum sonde_moment moment);

/* Says, before the calling thread gets its state, that the MPI library made it. */
void sonde_life_announce_mpi_thread(void);

/* The same for a thread of sonde's, whose CPU time is not counted either. */
void sonde_life_announce_own_thread(void);

/* Whether the calling thread is such a one, or is initialising MPI. */
bool sonde_life_serves_mpi(void);

void sonde_life_set_source(struct sonde_thread *thread, enum sonde_rec_source source);
void sonde_life_read_affinity(struct sonde_thread *thread);

/* Notes a sample, and returns the CPU time since the one before. */
uint64_t sonde_life_sample(struct sonde_thread *thread);

/* Counts a sample that was not taken. The handler may call this whatever it has interrupted. */
void sonde_life_skip(const struct sonde_thread *thread);

#endif
