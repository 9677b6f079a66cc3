/* The roll of a job with `sonde run` inside its launcher, which finds the one rank that reports.
 *
 * Each host has a file in the run, which no other host writes. A rank appends a mark, and holds a
 * shared lock while its command runs. The host's last rank adds a mark for that. So after a normal
 * end no lock needs to reach from one host to another. */
#ifndef SONDE_RECORD_ROLL_H
#define SONDE_RECORD_ROLL_H

#include <stdbool.h>
#include <stdint.h>

/* Returns a descriptor, or -1. Closing it signs the rank out. */
int sonde_roll_sign_in(const char *run);

/* Whether a rank of this host has signed in, and the job has not been reported yet. */
bool sonde_roll_has_host(const char *run);

/* True for at most one caller, which then has removed the roll. Waits up to a second for ranks that
 * have not signed in, since they may be late or run without sonde. With `failed`, the ranks of
 * other hosts may have been killed, and a host whose file is not locked counts as ended. */
bool sonde_roll_is_last(const char *run, int32_t ranks, bool failed);

#endif
