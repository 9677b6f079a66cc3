/* Shares numbered tasks among the cores that this process may use. */
#ifndef SONDE_ANALYSIS_CREW_H
#define SONDE_ANALYSIS_CREW_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum {
    SONDE_LARGEST_CREW = 16
};

typedef void sonde_task(void *context, size_t index);

struct sonde_crew {
    sonde_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_t helpers[SONDE_LARGEST_CREW];
    size_t helper_count;
};

/* The threads that would work on many tasks, the caller included. */
size_t sonde_crew_size(void);

/* Has other threads begin with the tasks from 0 to `count` - 1, in any order. None does if the
 * tasks are few, or if no thread can be made. */
void sonde_crew_start(struct sonde_crew *crew, sonde_task *task, void *context, size_t count);

/* Works on the tasks that are left, and returns when all are done. */
void sonde_crew_finish(struct sonde_crew *crew);

/* Both in one. */
void sonde_crew_run(sonde_task *task, void *context, size_t count);

#endif
