/* Which CPUs the threads that do a run's work were allowed to use. */
#ifndef SONDE_ANALYSIS_OPENMP_BINDING_H
#define SONDE_ANALYSIS_OPENMP_BINDING_H

#include "analysis/openmp.h"

struct sonde_bound_thread {
    const struct sonde_rank *rank;
    uint32_t thread;
    const uint64_t *cpus; /* SONDE_CPU_WORDS of them */
};

/* A zeroed struct is an empty one. Free `threads` with free. */
struct sonde_binding {
    struct sonde_bound_thread *threads;
    size_t count;
};

/* Threads that must take turns, since they have fewer CPUs between them. */
struct sonde_crowd {
    const struct sonde_bound_thread *widest; /* its CPUs are the crowd's; NULL if there is none */
    uint32_t threads, cpus;
};

/* Some runtimes undo their binding at exit. This puts back, in the rank's `lives`, each affinity
 * that was narrower in the thread's first team than at its end. */
void sonde_binding_restore(const struct sonde_rank_data *data);

/* The thread's affinity, or NULL if it was not recorded. */
const uint64_t *sonde_thread_cpus(const struct sonde_rank *rank, uint32_t thread);

/* Adds as many of the rank's threads as can be at work together, the busiest first. */
void sonde_binding_add(struct sonde_binding *binding, const struct sonde_rank *rank,
                       const struct sonde_openmp_rank *account);

/* Sorts the threads by host, rank and number, and finds the most crowded CPUs. */
struct sonde_crowd sonde_binding_finish(struct sonde_binding *binding);

/* As in "0-3,8". Free the result with free. */
char *sonde_cpus_text(const uint64_t *cpus);

#endif
