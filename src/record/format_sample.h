/* The record's entries for samples and for the lives of threads. See format.h.
 *
 * How a thread slot's time adds up. Its lifetime L and its CPU time C are exact, and so is the time
 * of each measured call. The thread itself, and each call that holds work, is a "work scope", whose
 * self time S is its own time (L for the thread) less that of the calls directly below it, those
 * still open at the end included. Only what happens within S is estimated:
 *
 *   - A WORK sample belongs to the nearest work scope at or above its node, or else to the thread.
 *   - A scope's time off the CPU is S less the `cpu_ns` of its WORK samples, and at least 0. Chance
 *     decides which side of a call's edge a sample falls on, so these must be scaled down until
 *     their sum is at most L - C. CPU time that no sample carries (C less all `cpu_ns`: the end of
 *     a thread, or all of a short one) is not time off the CPU.
 *   - The rest of S is spread over the scope's WORK samples by their `cpu_ns`. Without any, it is
 *     time that was not sampled.
 *   - IN_CALL samples add no time, since their call is measured.
 *
 * The rate reached is the count of all samples, `skipped` included, over C. Paused stretches and
 * what came before the last reset are in none of these numbers. */
#ifndef SONDE_RECORD_FORMAT_SAMPLE_H
#define SONDE_RECORD_FORMAT_SAMPLE_H

#include "record/format.h"

enum {
    SONDE_REC_SAMPLING = SONDE_REC_SAMPLING_TYPES,
    SONDE_REC_LIFE,
    SONDE_REC_SAMPLES = 136, /* a tally */
};

/* What interrupts a thread. */
enum sonde_rec_source {
    SONDE_SOURCE_NONE,
    SONDE_SOURCE_TIMER, /* a POSIX timer on its CPU time; no faster than the kernel's tick */
    SONDE_SOURCE_PERF,  /* perf's task clock; time in the kernel goes to the next sample */
};

/* One for each process in which sampling is on. */
struct sonde_rec_sampling {
    struct sonde_rec_entry entry;
    uint32_t rate;   /* asked for, in samples per second of a thread's CPU time */
    uint32_t source; /* enum sonde_rec_source: the first choice. Each LIFE has the one in use */
    uint32_t reserved;
};

enum sonde_life_flag {
    SONDE_LIFE_RUNNING = 1 << 0, /* a thread has the slot, or had it when the process ended */
    /* Each of the slot's threads was made inside an MPI call, or by a thread that was. */
    SONDE_LIFE_OF_MPI = 1 << 1,
};

enum {
    SONDE_CPU_WORDS = 16 /* CPU n is bit n % 64 of word n / 64 */
};

/* One for each thread slot, where sampling or threads are enabled. Not a tally: a reset clears it
 * at once, also for threads that are blocked, so it is never void. */
struct sonde_rec_life {
    struct sonde_rec_entry entry;
    uint32_t thread; /* the slot's id */
    uint32_t flags;  /* enum sonde_life_flag */
    uint32_t source; /* enum sonde_rec_source: NONE if no thread of the slot could be sampled */
    uint64_t began;  /* the active time at which the slot's latest thread began */
    uint64_t ended_ticks; /* the active lifetimes of its threads that have ended */
    /* C: in user code and in the kernel. After a kill it lacks what followed the last sample. */
    uint64_t cpu_ns;
    uint64_t skipped; /* samples that fell into sonde's own code; the next one carries their time */
    uint64_t allowed_cpus[SONDE_CPU_WORDS]; /* the affinity as last seen; all 0 if unknown */
    uint64_t sampled_cpus[SONDE_CPU_WORDS]; /* where samples found it */
};

/* L, for a process whose last sign of life was at the active time `end`. */
static inline uint64_t sonde_rec_life_ticks(const struct sonde_rec_header *header,
                                            const struct sonde_rec_life *life, uint64_t end)
{
    uint64_t began = life->began > header->reset_at ? life->began : header->reset_at;
    bool running = life->flags & SONDE_LIFE_RUNNING && end > began;
    return life->ended_ticks + (running ? end - began : 0);
}

/* The key of a SAMPLES tally. */
enum sonde_sample_key {
    /* The node is the interrupted FRAME, on a path that runs from the innermost work scope's REGION
     * node or from a root; a CUT or BROKEN node begins one that is partial. Where no frame is left
     * (in sonde's wrappers), it is that marker or the scope's node, which for the thread is 0. */
    SONDE_SAMPLE_WORK,
    /* The node is the REGION of a call that holds no work, such as an MPI call or a lock wait. */
    SONDE_SAMPLE_IN_CALL,
};

struct sonde_rec_samples {
    struct sonde_rec_tally tally;
    uint64_t count;
    uint64_t
        cpu_ns; /* the sum, over these samples, of the thread's CPU time since the one before */
};

#endif
