/* OpenMP's regions. A construct that holds the program's code has one for each place in the
 * source, so that reports can tell the places apart. */
#ifndef SONDE_ADAPTERS_OPENMP_SITES_H
#define SONDE_ADAPTERS_OPENMP_SITES_H

#include "runtime/call.h"

enum sonde_omp_construct {
    SONDE_OMP_PARALLEL = 1,
    SONDE_OMP_TASK,
    SONDE_OMP_SINGLE,
    SONDE_OMP_SECTIONS,
    SONDE_OMP_FOR, /* its schedule is not known */
    SONDE_OMP_FOR_STATIC,
    SONDE_OMP_FOR_DYNAMIC,
    SONDE_OMP_FOR_GUIDED,
    SONDE_OMP_FOR_RUNTIME,

    /* These have no sites. */
    SONDE_OMP_REDUCTION,
    SONDE_OMP_FORK,
    SONDE_OMP_IDLE,
    SONDE_OMP_CLOSING_BARRIER,
    SONDE_OMP_BARRIER,
    SONDE_OMP_CRITICAL,
    SONDE_OMP_LOCK,
    SONDE_OMP_ATOMIC,
    SONDE_OMP_ORDERED,
    SONDE_OMP_TASKWAIT,
    SONDE_OMP_TASKGROUP,
    SONDE_OMP_TASKLOOP,
    SONDE_OMP_COPYPRIVATE,
    SONDE_OMP_DOACROSS,
    SONDE_OMP_CONSTRUCTS
};

/* Each construct's region where its place does not matter or is not known. */
extern const struct sonde_region sonde_omp_regions[SONDE_OMP_CONSTRUCTS];

struct sonde_omp_site {
    struct sonde_region region; /* first, so that it leads back to the site */
    uintptr_t address;
    _Atomic(void *) stub; /* for the caller's use; NULL at first */
};

struct sonde_omp_site *sonde_omp_site_find(struct sonde_thread *thread,
                                           enum sonde_omp_construct construct, uintptr_t address);

/* The construct's site at `address`, which lasts for ever; NULL for want of memory. The guard is
 * busy. */
SONDE_HOT struct sonde_omp_site *
sonde_omp_site(struct sonde_thread *thread, enum sonde_omp_construct construct, uintptr_t address)
{
    uint64_t site = sonde_map_get(&thread->memo, (uintptr_t)&sonde_omp_regions[construct], address);
    return SONDE_LIKELY(site) ? (struct sonde_omp_site *)site
                              : sonde_omp_site_find(thread, construct, address);
}

/* The region of that site, or the construct's own if there is none or `address` is 0. */
SONDE_HOT const struct sonde_region *sonde_omp_region_at(struct sonde_thread *thread,
                                                         enum sonde_omp_construct construct,
                                                         uintptr_t address)
{
    const struct sonde_omp_site *site = address ? sonde_omp_site(thread, construct, address) : NULL;
    return site ? &site->region : &sonde_omp_regions[construct];
}

/* For the child of a fork. */
void sonde_omp_sites_forget(void);

#endif
