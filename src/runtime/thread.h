/* What the runtime keeps for each thread. Only the thread itself touches it, with the guard set to
 * busy, apart from `attention`. */
#ifndef SONDE_RUNTIME_THREAD_H
#define SONDE_RUNTIME_THREAD_H

#include "record/format.h"
#include "runtime/local.h"
#include "runtime/path_cache.h"

enum {
    SONDE_MAX_SCOPES = 256,     /* calls within calls; deeper ones count towards the outer call */
    SONDE_MAX_TALLY_SIZE = 256, /* bytes */
};

/* A call in progress. Paths that start within it are walked only as far as its frame, and hang
 * below its node. */
struct sonde_scope {
    uint32_t node;
    bool holds_work; /* samples are taken below it; see sonde_class_holds_work */
    struct sonde_frame frame;
    uintptr_t return_address; /* to tell whether the frame is still there */
    uint64_t start;           /* moved forward by pauses */
    struct sonde_path *path;  /* set only by those who end the scope in another function */
};

enum sonde_observer {
    SONDE_OBSERVER_TRACE = 1 << 0,
    SONDE_OBSERVER_ADAPTERS = 1 << 1, /* set by an adapter that wants its `call` hook called */
};

/* Who has a pointer in each thread's state. */
enum sonde_thread_part {
    SONDE_PART_SAMPLER,
    SONDE_PART_OPENMP,
    SONDE_PART_COUNTERS,
    SONDE_PART_UCX,
    SONDE_PART_USER,
    SONDE_PART_FUNCTIONS,
    SONDE_PART_WRAP,
    SONDE_PART_CONSUMERS,
    SONDE_PART_IO,
    SONDE_PART_MEMORY,
    SONDE_PART_FPE,
    SONDE_PART_DEVICE,
    SONDE_PART_COUNT
};

struct sonde_thread {
    union {
        struct {
            uint8_t observers; /* enum sonde_observer: who hears of each call */
            /* Set by any thread, to send this one's next call through sonde_thread_attend. */
            atomic_bool attention;
        };
        _Atomic uint16_t demands; /* both: equal to `observers` unless there is `attention` */
    };
    bool paused;
    struct sonde_scope *scope;     /* the innermost */
    struct sonde_rec_thread *live; /* its entry in the record */
    struct sonde_trace *trace;     /* NULL unless it is being traced */
    void *parts[SONDE_PART_COUNT]; /* NULL in a new slot; they stay when a slot is taken over */
    struct sonde_map tallies;      /* by type, node and key */
    struct sonde_map paths;        /* struct sonde_path, by node */
    struct sonde_arena arena;      /* lasts as long as the slot */
    /* For adapters' facts that are costly to find and safe to forget. See sonde_thread_remember. */
    struct sonde_map memo;

    /* The process-wide state as the thread last saw it. */
    uint64_t paused_ticks;
    uint64_t unloads;

    uint64_t random;
    struct sonde_thread *next; /* in the list of all */
    bool ended;
    struct sonde_unwinder *unwinder;
    uint64_t lost_tally[SONDE_MAX_TALLY_SIZE / sizeof(uint64_t)];
    struct sonde_scope scopes[SONDE_MAX_SCOPES]; /* the first stands for the thread itself */
    struct sonde_path_cache cache;
    struct sonde_stack stack; /* room for a walk */
};

/* False if an exception or a longjmp has left the call, as seen from code at stack pointer `sp`. */
SONDE_HOT bool sonde_frame_encloses(struct sonde_frame frame, uintptr_t return_address,
                                    uintptr_t sp)
{
    return sp < frame.sp && frame.record[1] == return_address;
}

/* The calling thread's state, made if need be, and up to date with pauses, resets and unloaded
 * libraries. NULL if the process is not being recorded or memory has run out. The guard is busy. */
SONDE_EXPORT struct sonde_thread *sonde_thread_attend(void);

/* Closes the scopes that code at `sp` is no longer inside. */
void sonde_thread_drop_left_scopes(struct sonde_thread *thread, uintptr_t sp);

/* Adds to `memo`, which is emptied when it is large or a library is unloaded. So that adapters do
 * not collide, one word of the key must be an address of the adapter's or be derived from one. */
SONDE_EXPORT void sonde_thread_remember(struct sonde_thread *thread, uint64_t a, uint64_t b,
                                        uint64_t value);

/* Whether the calling thread has state. A signal handler must check this before it attends. */
SONDE_HOT bool sonde_thread_is_known(void)
{
    return sonde_local.thread->live;
}

/* The first of all slots, ended ones included; the rest follow by `next`. */
SONDE_EXPORT struct sonde_thread *sonde_threads_all(void);

/* Asks every thread for attention. */
void sonde_threads_alert(void);

void sonde_threads_start(void);
void sonde_threads_forget(void);

#endif
