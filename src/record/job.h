/* Which job a process belongs to, worked out from what its launcher left in its environment and
 * without any message. Never calls malloc. */
#ifndef SONDE_RECORD_JOB_H
#define SONDE_RECORD_JOB_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct sonde_job {
    uint64_t key;       /* equal in all processes of one launch; without a launcher, unique */
    uint64_t world;     /* equal within one MPI_COMM_WORLD; a spawned world has its own */
    int64_t not_before; /* a run with this key that started earlier belongs to another job */
    int32_t rank;       /* -1 without a launcher */
    int32_t size;       /* 0 if unknown */
};

void sonde_job_identify(struct sonde_job *job);

/* This machine's name, fit to be part of a file name. */
void sonde_host_name(char host[HOST_NAME_MAX + 1]);

/* Says `message` unless another rank on this host has spoken through this function. Each user has
 * one small file for that, /tmp/.sonde-UID. */
void sonde_job_say_once(const struct sonde_job *job, const char *message);

#endif
