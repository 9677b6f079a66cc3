/* What the runtime asks of an adapter. The build lists them; see src/adapters/CMakeLists.txt. */
#ifndef SONDE_RUNTIME_ADAPTER_H
#define SONDE_RUNTIME_ADAPTER_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct sonde_path;
struct sonde_thread;

/* Moments in the life of the process. Adapters hear of each on the thread that caused it. */
enum sonde_moment {
    SONDE_MOMENT_PARALLEL_STARTING, /* before MPI_Init */
    SONDE_MOMENT_PARALLEL_STARTED,  /* after it: the header has the rank */
    SONDE_MOMENT_PARALLEL_ENDING,   /* before MPI_Finalize */
    SONDE_MOMENT_PAUSE,             /* just before a pause; not told for a paused start */
    SONDE_MOMENT_RESUME,
    SONDE_MOMENT_RESET,  /* tallies are cleared by the runtime; other entries are not */
    SONDE_MOMENT_FINISH, /* before exit, or before an exec, which may fail */
};

/* Each function may be NULL, and runs with the guard busy. */
struct sonde_adapter {
    uint32_t feature; /* enum sonde_feature, of which one must be enabled; 0 for always */

    void (*start)(void); /* the process has a record, and no thread has state yet */
    void (*moment)(enum sonde_moment moment);
    void (*forget)(void); /* in the child of a fork, which has no record for now */

    /* On the thread itself, when it gets its state and before it loses it. The former may be inside
     * the program's allocator. */
    void (*thread_start)(struct sonde_thread *thread);
    void (*thread_end)(struct sonde_thread *thread);

    /* Around each timed call of a thread that has SONDE_OBSERVER_ADAPTERS. */
    void (*call)(struct sonde_thread *thread, struct sonde_path *path, bool entering);

    /* In the sampler's signal handler, after a sample that was charged to `node`. */
    void (*sample)(struct sonde_thread *thread, uint32_t node);
};

/* Ends with NULL. Weak, so that the runtime can be linked without adapters. */
extern const struct sonde_adapter *const sonde_adapters[] __attribute__((weak));

/* These call the hooks of the adapters that are enabled. */
void sonde_adapters_start(void);
SONDE_EXPORT void sonde_adapters_tell(enum sonde_moment moment);
void sonde_adapters_forget(void);
void sonde_adapters_thread(struct sonde_thread *thread, bool starting);
void sonde_adapters_call(struct sonde_thread *thread, struct sonde_path *path, bool entering);
void sonde_adapters_sample(struct sonde_thread *thread, uint32_t node);

#endif
