/* The record of one process: all that the measuring half tells the reading half.
 *
 * A record is a header followed by typed entries. A live record is a shared file mapping that the
 * process updates in place, so whatever it holds at any instant must be readable. An entry refers
 * only to entries before it, by ids that count from 1 within their type; 0 means none. A reader
 * skips entry types that it does not know, and accepts entries longer than it expects.
 * Numbers are little-endian. docs/format.md describes the files that hold records. */
#ifndef SONDE_RECORD_FORMAT_H
#define SONDE_RECORD_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define SONDE_FORMAT_VERSION 1
#define SONDE_RECORD_MAGIC "SONDEREC"

enum sonde_process_state {
    SONDE_PROCESS_RUNNING = 1, /* or died: only the record's lock can tell */
    SONDE_PROCESS_EXITED,      /* through exit, or by returning from main */
    SONDE_PROCESS_REPLACED,    /* by exec */
    SONDE_PROCESS_SNAPSHOT,    /* a copy of the data so far, saved at the program's request */
};

enum sonde_process_flag {
    SONDE_PROCESS_IS_COMMAND = 1 << 0,    /* the very process that `sonde run` started */
    SONDE_PROCESS_USES_MPI = 1 << 1,      /* began to initialise MPI */
    SONDE_PROCESS_MPI_STARTED = 1 << 2,   /* `span_start` is set */
    SONDE_PROCESS_MPI_ENDED = 1 << 3,     /* `span_end` is set */
    SONDE_PROCESS_MPI_FINALIZED = 1 << 4, /* and finalising returned */
    SONDE_PROCESS_SPAWNED = 1 << 5,       /* by MPI_Comm_spawn */
    SONDE_PROCESS_IGNORED_PCONTROL = 1 << 6,
    SONDE_PROCESS_FORKED = 1 << 7,    /* a child of a measured process that has not called exec */
    SONDE_PROCESS_PATHS_CUT = 1 << 8, /* the call tree reached its limit */
    SONDE_PROCESS_CYCLE_CLOCK =
        1 << 9, /* ticks are the host's cycle counter, not CLOCK_MONOTONIC */
};

enum {
    SONDE_ANCESTORS = 8
};

/* Times are in ticks of the process's clock. "Active" times count from `start_ticks` and leave out
 * every paused stretch; see sonde_rec_active_ticks. */
struct sonde_rec_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size; /* the first entry starts here */
    uint64_t size;        /* bytes in use, header included; raised once an entry is whole */
    uint64_t id;          /* random: tells a process's record from all others in the run */
    uint64_t world;       /* equal in the processes that share one MPI_COMM_WORLD */
    uint32_t state;       /* enum sonde_process_state */
    uint32_t flags;       /* enum sonde_process_flag */
    int32_t rank;         /* in its world: MPI's word, else the launcher's, else -1 */
    int32_t world_size;   /* likewise, else 0 */
    int32_t pid;
    uint32_t uid;
    int32_t ancestors[SONDE_ANCESTORS]; /* process ids, the parent first; 0 where unknown */

    double seconds_per_tick;
    uint64_t start_ticks; /* three clocks, read together at the start */
    uint64_t start_monotonic_ns;
    uint64_t start_realtime_ns;
    uint64_t last_ticks; /* the end, or a sign of life; its threads may have later ones */

    uint64_t paused_ticks; /* in the pauses that have ended */
    uint64_t paused_since; /* when the current pause began; 0 while recording */
    uint64_t span_start;   /* active time at the end of MPI_Init */
    uint64_t span_end;     /* active time at the start of MPI_Finalize */
    uint64_t reset_at;     /* active time of the last reset; time before it does not count */
    uint64_t generation;   /* resets so far */

    uint64_t lost;        /* calls or entries dropped for want of memory or disk space */
    uint64_t reset_ticks; /* when the last reset was, by the clock; 0 if there was none */
    uint64_t reserved[8];
};

/* The active time at `ticks`, which is no earlier than the end of the last finished pause. */
static inline uint64_t sonde_rec_active_ticks(const struct sonde_rec_header *header, uint64_t ticks)
{
    if (header->paused_since && ticks > header->paused_since)
        ticks = header->paused_since;
    uint64_t idle = header->start_ticks + header->paused_ticks;
    return ticks > idle ? ticks - idle : 0;
}

enum sonde_rec_type {
    SONDE_REC_PADDING = 1,
    SONDE_REC_PROPERTY,
    SONDE_REC_NOTE,
    SONDE_REC_MODULE,
    SONDE_REC_REGION,
    SONDE_REC_NODE,
    SONDE_REC_THREAD,
    SONDE_REC_COMM, /* format_comm.h */
    SONDE_REC_COMM_NAME,
    SONDE_REC_TRACE_BUFFER = 16,   /* format_trace.h has 16 to 23 */
    SONDE_REC_SAMPLING_TYPES = 24, /* format_sample.h: 24 to 31, and tallies 136 to 143 */
    SONDE_REC_OPENMP_TYPES = 32,   /* format_openmp.h: 32 to 39, and tallies 144 to 151 */
    SONDE_REC_COUNTER_TYPES = 40,  /* format_counter.h: 40 to 47, and tallies 152 to 159 */
    SONDE_REC_UCX_TYPES = 48,      /* format_ucx.h: 48 to 55, and tallies 160 to 167 */
    SONDE_REC_USER_TYPES = 56,     /* format_user.h: 56 to 63, and tallies 168 to 175 */
    SONDE_REC_FUNCTION_TYPES = 64, /* format_function.h: 64 to 71, and tallies 176 to 183 */
    SONDE_REC_IO_TYPES = 72,       /* format_io.h: 72 to 79, and tallies 184 to 191 */
    SONDE_REC_MEMORY_TYPES = 80,   /* format_memory.h: 80 to 87, and tallies 192 to 199 */
    SONDE_REC_DEVICE_TYPES = 88,   /* format_device.h: 88 to 95, and tallies 200 to 207 */
    SONDE_REC_FPE_TYPES = 96,      /* format_fpe.h: 96 to 99, and tallies 208 to 211 */
    SONDE_REC_BLOCKED_TYPES = 120, /* format_blocked.h: 120 to 127 */

    SONDE_REC_FIRST_TALLY = 128, /* from here on, entries begin with struct sonde_rec_tally */
    SONDE_REC_CALLS = SONDE_REC_FIRST_TALLY,
    SONDE_REC_TRANSFERS, /* format_comm.h */
    SONDE_REC_COMPLETIONS,
    SONDE_REC_PEER,
    SONDE_REC_SYNC,
};

struct sonde_rec_entry {
    uint16_t type;  /* enum sonde_rec_type */
    uint16_t words; /* the entry's size in units of 8 bytes; at least 1 */
};

/* PROPERTY: a name, NUL, a value, NUL. A later one replaces an earlier one of the same name.
 *   host, program (the executable's path), command (the arguments, joined by blanks),
 *   mpi.library, mpi.adapter, mpi.processor, setting.NAME (an option that is not at its default)
 * NOTE: one NUL-terminated sentence that every report of the run shows as a warning. */
struct sonde_rec_text {
    struct sonde_rec_entry entry;
    char text[];
};

/* An executable or shared library. */
struct sonde_rec_module {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint64_t file_size; /* these two identify a file without a build id; 0 where unknown */
    uint64_t file_mtime_ns;
    uint8_t build_id_size;
    uint8_t build_id[39];
    char path[]; /* absolute, where there is a file */
};

enum sonde_region_kind {
    SONDE_KIND_MPI = 1,
    SONDE_KIND_THREAD,
    SONDE_KIND_OPENMP,
    SONDE_KIND_USER,      /* an annotated stretch of the program; see runtime/region.h */
    SONDE_KIND_PARAMETER, /* "name=value": the rest of the annotated stretch above it */
    SONDE_KIND_FUNCTION,  /* instrumented by the compiler */
    SONDE_KIND_LIBRARY,   /* a function named by --wrap */
    SONDE_KIND_IO,        /* of the C library; MPI-IO is of SONDE_KIND_MPI */
    SONDE_KIND_MEMORY,
    SONDE_KIND_SHMEM,      /* has the classes of MPI */
    SONDE_KIND_DEVICE_API, /* a call on the host: CUDA, OpenCL, HIP, OpenACC and the like */
    SONDE_KIND_DEVICE,     /* work on a device, which takes none of the host's time */
    SONDE_KIND_KOKKOS,     /* a stretch that Kokkos announces, as SONDE_KIND_USER */
    SONDE_KIND_COUNT
};

/* Whether such a region may begin in one function and end in another. The paths below it start
 * where its own path did, so they repeat the frames that the two share. */
static inline bool sonde_kind_is_stretch(unsigned kind)
{
    return kind == SONDE_KIND_USER || kind == SONDE_KIND_PARAMETER || kind == SONDE_KIND_KOKKOS;
}

/* Whether the calls have the classes of MPI, and their time is what reports call MPI time. */
static inline bool sonde_kind_communicates(unsigned kind)
{
    return kind == SONDE_KIND_MPI || kind == SONDE_KIND_SHMEM;
}

/* What a call is for. */
enum sonde_class {
    SONDE_CLASS_OTHER,     /* queries, datatypes, communicators and the like */
    SONDE_CLASS_LIFECYCLE, /* Init, Finalize, sessions, Abort: outside the span of efficiency */
    SONDE_CLASS_P2P,
    SONDE_CLASS_COLLECTIVE,
    SONDE_CLASS_RMA,
    SONDE_CLASS_IO,
    SONDE_CLASS_REQUEST, /* Wait, Test, Start. COMPLETIONS entries say what the time was for */
    SONDE_CLASS_COUNT,   /* of the classes of MPI */

    /* The program's own code runs inside these, so samples are taken below them. */
    SONDE_CLASS_PARALLEL = 16, /* one thread's share of a parallel region */
    SONDE_CLASS_WORK,          /* a loop, a task or the like */

    SONDE_CLASS_LOCK = 24,  /* waiting for a lock or a critical section */
    SONDE_CLASS_BARRIER,    /* waiting for the other threads of a team */
    SONDE_CLASS_WAIT,       /* waiting for a condition, a thread's end or tasks */
    SONDE_CLASS_IDLE,       /* a pooled thread between parallel regions */
    SONDE_CLASS_MANAGEMENT, /* making threads and tasks, handing out work */
};

static inline bool sonde_class_holds_work(unsigned call_class)
{
    return call_class == SONDE_CLASS_PARALLEL || call_class == SONDE_CLASS_WORK;
}

/* Something that is measured by name, such as an MPI function. */
struct sonde_rec_region {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint8_t kind;       /* enum sonde_region_kind */
    uint8_t call_class; /* enum sonde_class */
    uint8_t reserved[6];
    char name[];
};

enum sonde_node_kind {
    SONDE_NODE_FRAME = 1, /* `ref` is a module, or 0 for code outside any */
    SONDE_NODE_REGION,    /* `ref` is a region */
    SONDE_NODE_CUT,       /* stands for outer frames beyond the limit on depth or on paths */
    SONDE_NODE_BROKEN,    /* stands for outer frames that could not be unwound */
};

/* One step of a call path. The threads of a process share one tree. A REGION node may lie below
 * another (a call from a callback); the outer call's time then includes the inner one's. */
struct sonde_rec_node {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t parent; /* 0 for a root */
    uint32_t ref : 28;
    uint32_t kind : 4; /* enum sonde_node_kind */
    /* In a FRAME, an address inside the calling or interrupted instruction, as the module's file
     * has it (that is, less the load bias). */
    uint64_t address;
};

/* A thread's slot. Id 1 is the thread that started the record. Past a limit, a new thread takes
 * over the slot of one that has ended, which keeps memory bounded and totals exact. */
struct sonde_rec_thread {
    struct sonde_rec_entry entry;
    uint32_t id;
    int32_t tid;
    uint32_t inside;       /* the REGION node of the call in progress, or 0 */
    uint64_t entered;      /* when the last timed call began */
    uint64_t last_ticks;   /* a sign of life */
    uint64_t generation;   /* its tallies are void while this differs from the header's */
    uint64_t threads;      /* how many have used the slot */
    uint64_t reserved[10]; /* format_blocked.h uses the first eight */
};

/* The start of every entry that accumulates. Only one thread writes it, and all that follows this
 * start is zero at first and after a reset. Readers add up tallies with equal keys. */
struct sonde_rec_tally {
    struct sonde_rec_entry entry;
    uint32_t thread; /* the writer */
    uint32_t node;
    uint32_t reserved;
    uint64_t key;
};

/* The completed calls of one REGION node. The key is 0, or the thread to credit in place of the
 * writer: bytes belong to the thread that began a receive, even if another completes it. */
struct sonde_rec_calls {
    struct sonde_rec_tally tally;
    uint64_t calls;
    uint64_t ticks;
    uint64_t inverted_min; /* the bitwise complement, so that 0 means that no call was timed */
    uint64_t max;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t untimed; /* calls that were only counted; if not 0, `ticks` is an estimate */
};

#endif
