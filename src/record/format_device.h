/* Entries about accelerators; see docs/accelerators.md.
 *
 * A piece of device work is a REGION node of SONDE_KIND_DEVICE, directly below the node of the host
 * call that launched it, or a root where that is not known. It has DEVICE_WORK tallies and never
 * CALLS, so nothing that adds up host time sees it. Durations are nanoseconds, not ticks.
 *
 * In a trace:
 *   LAUNCH       id: names the launch within the process; comm: the stream, or 0 if not yet known.
 *   DEVICE_WORK  node; id: of its launch, which several may share, or 0; comm: the stream;
 *                peer: enum sonde_work_type; tag: its start, in the process's ticks since
 *                `start_ticks`; count: its duration in nanoseconds; sent: its bytes. */
#ifndef SONDE_RECORD_FORMAT_DEVICE_H
#define SONDE_RECORD_FORMAT_DEVICE_H

#include "record/format.h"

enum sonde_device_rec_type {
    SONDE_REC_DEVICE = SONDE_REC_DEVICE_TYPES,
    SONDE_REC_DEVICE_STREAM,
    SONDE_REC_DEVICE_SPACE,
    SONDE_REC_DEVICE_DROPS,
    SONDE_REC_DEVICE_WORK = 200,
    SONDE_REC_DEVICE_WAIT,
};

/* The interface through which sonde hears of a device. */
enum sonde_device_model {
    SONDE_MODEL_OPENCL = 1,
    SONDE_MODEL_CUDA,
    SONDE_MODEL_HIP,
    SONDE_MODEL_KOKKOS,
    SONDE_MODEL_OPENACC,
    SONDE_MODEL_OPENMP,
    SONDE_MODEL_COUNT
};

enum sonde_work_type {
    SONDE_WORK_KERNEL = 1,
    SONDE_WORK_TO_DEVICE, /* from the host */
    SONDE_WORK_TO_HOST,
    SONDE_WORK_ON_DEVICE, /* a copy within one device */
    SONDE_WORK_TO_PEER,   /* a copy to another device */
    SONDE_WORK_ON_HOST,   /* a copy within the host's memory */
    SONDE_WORK_COPY,      /* in a direction that is not known */
    SONDE_WORK_FILL,
    SONDE_WORK_ALLOCATION,
    SONDE_WORK_TYPES
};

static inline bool sonde_work_is_transfer(unsigned type)
{
    return type >= SONDE_WORK_TO_DEVICE && type <= SONDE_WORK_COPY;
}

struct sonde_rec_device {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t model;      /* enum sonde_device_model */
    uint32_t number;     /* as the model counts its devices in this process */
    uint64_t generation; /* the next two are void while this differs from the header's */
    uint64_t busy_ns;    /* with work on at least one stream */
    uint64_t unsure_ns;  /* of that, from work reported too late to tell what it overlapped */
    char text[];         /* its name, NUL, its unique id (which may be empty), NUL */
};

/* The number of the stream that stands for all of a device's streams beyond the limit. */
#define SONDE_OTHER_STREAMS UINT32_MAX

/* A stream or command queue. */
struct sonde_rec_device_stream {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t device;
    uint32_t number; /* as the model counts them, or else in order of appearance */
};

/* Memory that allocations come from. */
struct sonde_rec_device_space {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t model;
    uint32_t device;     /* or 0 */
    uint64_t generation; /* the peak is void while this differs from the header's */
    uint64_t bytes;      /* held now, of the allocations that were recorded */
    uint64_t peak_bytes;
    char name[];
};

/* What is missing of one model's work. */
struct sonde_rec_device_drops {
    struct sonde_rec_entry entry;
    uint32_t model;
    uint64_t records; /* dropped by the driver or by sonde */
};

/* All zero where it is not known. */
struct sonde_geometry {
    uint32_t grid[3];  /* blocks; in OpenCL, the global size in work items */
    uint32_t block[3]; /* threads; in OpenCL, the local size */
};

/* The work of one node with one key; see sonde_work_key. */
struct sonde_rec_device_work {
    struct sonde_rec_tally tally;
    uint64_t count;
    uint64_t untimed; /* of those, the ones without a time */
    uint64_t ns;
    uint64_t inverted_min_ns, max_ns;
    uint64_t bytes;
    struct sonde_geometry geometry; /* of the first launch */
    uint64_t other_geometries;      /* launches that differed from it */
};

/* Of the calls at a node without SONDE_CLASS_WAIT, those that waited for a device. */
struct sonde_rec_device_wait {
    struct sonde_rec_tally tally;
    uint64_t ticks;
};

enum {
    SONDE_MAX_DEVICE_PLACES = 1 << 14 /* streams, and also spaces, in one process */
};

/* `thread` launched the work, or is 0. `place` is a space for an allocation, else a stream or 0. */
static inline uint64_t sonde_work_key(uint32_t thread, uint32_t place, enum sonde_work_type type)
{
    return (uint64_t)thread << 32 | place << 8 | type;
}

static inline uint32_t sonde_work_key_thread(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

static inline uint32_t sonde_work_key_place(uint64_t key)
{
    return (uint32_t)key >> 8;
}

static inline unsigned sonde_work_key_type(uint64_t key)
{
    return key & 0xff;
}

#endif
