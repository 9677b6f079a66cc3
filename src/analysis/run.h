/* A run as the analysis sees it. This is the run-wide layer of definitions: ranks, hosts,
 * functions, one call tree and communicators. The measurements are not kept here; tallies.h hands
 * them out one rank at a time.
 *
 * Functions, nodes, paths and communicators have ids from 1. An id is an index into its array,
 * whose element 0 stands for "none" and is included in the count. A parent's id is smaller than its
 * children's. Everything lives until sonde_run_close. Times are seconds. */
#ifndef SONDE_ANALYSIS_RUN_H
#define SONDE_ANALYSIS_RUN_H

#include "analysis/io_times.h"
#include "analysis/symbols.h"
#include "base/diag.h"
#include "record/format_comm.h"
#include "record/format_sample.h"

/* Marks that only the analysis makes, beside those of enum sonde_node_kind. */
enum {
    SONDE_NODE_LIBRARY = 16, /* stands for the hidden frames in which samples fell */
    SONDE_NODE_OFF_CPU,
    SONDE_NODE_UNSAMPLED,
};

/* A step's name in a call path: a measured region, a function of the program, or a mark. */
struct sonde_function {
    const char *name;
    uint8_t node_kind;  /* enum sonde_node_kind */
    uint8_t kind;       /* enum sonde_region_kind; 0 unless it is a region */
    uint8_t call_class; /* enum sonde_class */
    bool calls_missed;  /* in some process, so its counts are lower bounds */
};

/* A step of the call tree that all ranks share, which tells call sites apart. Each inlined function
 * has a node of its own; frames that are not the program's (start-up code, an MPI library and its
 * bindings) have none. So the parent of a region's node is the place that called it. */
struct sonde_node {
    uint32_t parent;
    uint32_t function;
    uint32_t path;
    uint32_t enclosing; /* the nearest region's node above this one, or 0 */
    uint32_t module;    /* for sonde_symbols_module_path; 0 unless it lies in a binary */
    bool inlined;       /* into its parent, whose module and address it shares */
    /* A place in the very function that an instrumented function, a wrapped one or a stretch lies
     * in. It is no step of its own: it has the `function` and the `path` of its parent, that
     * region. */
    bool own_frame;
    uint64_t address;
    struct sonde_location location; /* only frames and OpenMP's constructs have a line */
};

/* A step of the same tree with the nodes merged whose functions agree all the way up. */
struct sonde_path {
    uint32_t parent;
    uint32_t function;
};

/* One communicator, however many processes know it. Of an intercommunicator, the sizes are as its
 * lowest rank sees them. */
struct sonde_comm {
    const char *name;    /* the program's, else that of a predefined one, else NULL */
    const char *creator; /* the function that made it, or NULL */
    uint32_t origin;     /* enum sonde_comm_origin */
    uint32_t parent;
    uint32_t size, remote_size;
    uint32_t dimension_count;
    const struct sonde_rec_dimension *dimensions;
    uint32_t *members; /* the numbers of the recorded ranks that know it, ascending */
    uint32_t member_count;
};

/* A communicator as one process knows it. */
struct sonde_local_comm {
    const struct sonde_rec_comm *entry;
    const char *name, *creator; /* or NULL */
    uint32_t comm;              /* the run-wide id */
};

struct sonde_property {
    const char *name, *value;
};

struct sonde_process {
    struct sonde_rec_header header;
    const char *file;
    const char *host;
    bool alive;
    uint64_t end_ticks; /* its end, its last sign of life, or the present if it is alive */
    /* Of a record that was copied to a network file system while its process ran; else all 0. Its
     * `end_ticks` is the time of that copy. */
    struct {
        uint64_t interval; /* seconds between copies */
        double age;
    } checkpoint;
    struct sonde_property *properties;
    size_t property_count;
    const char **notes;
    size_t note_count;
    struct sonde_local_comm *comms; /* the record's communicator N is element N - 1 */
    size_t comm_count;
    uint32_t thread_count;
    struct sonde_rec_life *lives;      /* its thread N is element N - 1, all 0 if not recorded */
    uint32_t sample_rate;              /* asked for; 0 if sampling was off */
    uint32_t first_thread;             /* its thread N is thread first_thread + N - 1 of its rank */
    struct sonde_rank *rank;           /* NULL if the process does not count */
    struct sonde_process *next;        /* of the same rank */
    bool kept;                         /* `copy` stays; otherwise it is read again for each visit */
    uint64_t digest;                   /* of a record that is not kept */
    const struct sonde_packed *packed; /* where that lies, or NULL if it must be searched for */
    size_t arrival;                    /* its place in the order of the files */
    void *counters; /* of a record that is not kept, its header and COUNTER entries alone */
    void *copy;     /* the record, while it is in memory */
};

enum sonde_rank_state {
    SONDE_RANK_FINISHED,
    SONDE_RANK_RUNNING,
    SONDE_RANK_DIED,
};

/* How a rank's time divides; paused stretches and the time before a reset are in none of it.
 *     wall = outside + span        span = compute + mpi        mpi = sum of by_class + unfinished
 * Where several threads call MPI, `mpi` and its parts are those of the one that spent most there.
 */
struct sonde_times {
    double wall;
    double outside; /* up to the end of MPI_Init, and from the start of MPI_Finalize */
    double span;
    double compute;
    double mpi;
    /* Wait, Test and Start count under the class of what they completed, so that
     * SONDE_CLASS_REQUEST is left with the calls that completed nothing. */
    double by_class[SONDE_CLASS_COUNT];
    double unfinished; /* in a call that had not returned at the last sign of life */
    double sync_wait;  /* the part of by_class[SONDE_CLASS_COLLECTIVE] before all had arrived */
    bool has_sync;     /* `sync_wait` was measured */
    bool estimated;    /* some calls were timed by sample */
};

enum sonde_occupation {
    SONDE_COMPUTING,
    SONDE_IN_MPI,
    SONDE_IN_IO, /* of the C library */
    SONDE_ON_LOCKS,
    SONDE_ON_THREADS, /* at barriers, conditions and joins, or idle */
    SONDE_ON_DEVICES, /* in calls of an accelerator's interface */
    SONDE_IN_OTHER_CALLS,
    SONDE_OFF_CPU, /* outside measured calls */
    SONDE_OCCUPATIONS
};

/* What a function's self time counts as. */
enum sonde_occupation sonde_occupation_of(const struct sonde_function *function);

/* Sums over a rank's threads. Without sampling, they cover measured calls only. */
struct sonde_thread_times {
    uint64_t count; /* without the MPI library's own */
    double total;
    double by_occupation[SONDE_OCCUPATIONS];
    double cpu;       /* the time on the CPU that `samples` were taken from */
    uint64_t samples; /* of which `stacks` fell outside measured calls, and were unwound */
    uint64_t stacks, whole_stacks;
};

struct sonde_rank {
    uint32_t number; /* run-wide: the worlds follow each other in the order of their start */
    uint32_t world;  /* an index into `worlds` */
    uint32_t world_rank;
    uint32_t host; /* an index into `hosts` */
    enum sonde_rank_state state;
    struct sonde_process *process; /* the rank itself; its descendants follow by `next` */
    uint32_t thread_count;         /* of all those processes; threads are numbered from 0 */
    uint32_t inside;               /* the node of the call in progress, or 0 */
    struct sonde_times times;
    struct sonde_thread_times threads;
    struct sonde_io_times io;
};

struct sonde_world {
    uint32_t first; /* the number of its rank 0 */
    uint32_t size;
};

struct sonde_run {
    const char *directory;
    bool uses_mpi;
    bool sampled;  /* sampling was on in some process */
    bool complete; /* every rank is there and finished */
    uint32_t size; /* ranks, those without a record included */

    struct sonde_rank *ranks; /* those with a record, at least one, by ascending number */
    size_t rank_count;
    struct sonde_world *worlds;
    size_t world_count;
    const char **hosts; /* in the order of their lowest ranks */
    size_t host_count;

    struct sonde_function *functions;
    size_t function_count;
    struct sonde_node *nodes;
    size_t node_count;
    struct sonde_path *paths;
    size_t path_count;
    struct sonde_comm *comms;
    size_t comm_count;

    const char **warnings; /* each once; reading the tallies may add more */
    size_t warning_count;
    struct sonde_symbols *symbols;
    struct sonde_team *team; /* or NULL. A command sets it, and the first replay takes it over */
    struct sonde_loader *loader; /* private to the analysis */
};

/* Reads the definitions and resolves every address. A damaged record is left out with a warning.
 * Returns NULL if `directory` is no run, or holds no usable record. */
struct sonde_run *sonde_run_open(const char *directory, struct sonde_error *error);

/* The same, keeping at most `budget` bytes of finished records in memory. The others are read again
 * for each visit. */
struct sonde_run *sonde_run_open_within(const char *directory, size_t budget,
                                        struct sonde_error *error);

void sonde_run_close(struct sonde_run *run);

/* How the warnings begin that name ranks which died, still run or are missing. */
#define SONDE_INCOMPLETE "the run is incomplete: "

/* Adds a warning, unless the run has it already. */
void sonde_run_warn(struct sonde_run *run, const char *format, ...) SONDE_PRINTF(2, 3);

/* NULL if that rank left no record. */
const struct sonde_rank *sonde_run_rank(const struct sonde_run *run, uint32_t number);

/* Whether the MPI library made this thread of the rank for itself. */
bool sonde_thread_is_of_mpi(const struct sonde_rank *rank, uint32_t thread);

/* The value of a PROPERTY entry, or NULL. */
const char *sonde_process_property(const struct sonde_process *process, const char *name);

/* When the process's clock showed `ticks`, in seconds since 1970. */
double sonde_process_realtime(const struct sonde_process *process, uint64_t ticks);

static inline const struct sonde_function *sonde_node_function(const struct sonde_run *run,
                                                               uint32_t node)
{
    return &run->functions[run->nodes[node].function];
}

/* Whether calls are counted and timed at this node. */
static inline bool sonde_node_is_region(const struct sonde_run *run, uint32_t node)
{
    return sonde_node_function(run, node)->kind && !run->nodes[node].own_frame;
}

/* Whether the node is a place in the program's code. */
static inline bool sonde_node_is_frame(const struct sonde_run *run, uint32_t node)
{
    return sonde_node_function(run, node)->node_kind == SONDE_NODE_FRAME ||
           run->nodes[node].own_frame;
}

/* The names along a path, outermost first and ended by NULL. Free the array with free. */
const char **sonde_path_names(const struct sonde_run *run, uint32_t path);

/* Whether the node lies below a region of this kind, whose time then includes the node's. */
bool sonde_node_is_within(const struct sonde_run *run, uint32_t node, enum sonde_region_kind kind);

#endif
