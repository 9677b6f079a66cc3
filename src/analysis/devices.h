/* The accelerators of a run, and their work. Device time is no part of any host time. */
#ifndef SONDE_ANALYSIS_DEVICES_H
#define SONDE_ANALYSIS_DEVICES_H

#include "analysis/store.h"
#include "analysis/tallies.h"
#include "record/format_device.h"

/* A device as one process knows it. */
struct sonde_device {
    enum sonde_device_model model;
    uint32_t number;
    const char *name, *unique_id; /* or NULL */
    uint32_t stream_count;
    double busy; /* overlapping streams count once */
    bool estimated;
};

/* A stream, or a memory space. */
struct sonde_device_place {
    enum sonde_device_model model;
    uint32_t device;     /* an index into the process's `devices`, or 0 */
    uint32_t number;     /* of a stream */
    const char *name;    /* of a space */
    uint64_t peak_bytes; /* likewise */
};

/* Arrays are indexed by the record's ids. Element 0 is zeroed, and included in the count. Equal
 * texts have equal addresses throughout the run. */
struct sonde_process_devices {
    const struct sonde_process *process;
    struct sonde_device *devices;
    struct sonde_device_place *streams, *spaces;
    size_t device_count, stream_count, space_count;

    double kernels, transfers; /* sums over streams; NAN if none was timed */
    uint64_t transfer_bytes;
    double waiting; /* summed over the host's threads; NAN if no call was measured */
};

struct sonde_devices {
    struct sonde_process_devices *processes; /* by rank; none if the run used no accelerator */
    size_t count;
    struct sonde_map indexes; /* the rest is private */
    struct sonde_pool pool;
};

/* What is missing becomes warnings of the run. Quick for a run without accelerators. Free the
 * result even after a failure. */
bool sonde_devices_read(struct sonde_run *run, struct sonde_devices *devices,
                        struct sonde_error *error);
void sonde_devices_free(struct sonde_devices *devices);

/* Only the warnings, for a view that shows device work among other things. */
bool sonde_devices_warn(struct sonde_run *run, struct sonde_error *error);

/* NULL if the run used no accelerator. */
const struct sonde_process_devices *sonde_devices_of(const struct sonde_devices *devices,
                                                     const struct sonde_process *process);

struct sonde_device_work {
    struct sonde_tally at; /* its thread is the one that launched the work */
    enum sonde_work_type type;
    uint32_t place; /* an index into `spaces` for an allocation, else into `streams` */
    /* Without self time. Bytes to a device are sent, and those to the host received. */
    struct sonde_calls sum;
    uint64_t bytes, untimed;
    struct sonde_geometry geometry;
    bool geometry_varies;
};

/* A decoder like those of tallies.h. */
bool sonde_tally_device_work(const struct sonde_tally *tally, struct sonde_device_work *work);

static inline bool sonde_node_is_on_device(const struct sonde_run *run, uint32_t node)
{
    return sonde_node_function(run, node)->kind == SONDE_KIND_DEVICE;
}

/* As in "OpenCL"; NULL for a model that is not known. */
const char *sonde_device_model_name(unsigned model);

#endif
