/* The one model of accelerators, which the adapter of each programming model feeds.
 *
 * A call on the host is measured like any other, as a region of SONDE_KIND_DEVICE_API; it has
 * SONDE_CLASS_WAIT if it waits for a device. Before it ends, it takes a ticket for what it queued:
 *
 *     struct sonde_launch launch = sonde_device_launch(stream);
 *
 * Whenever the work is known to be done, any thread hands the ticket in:
 *
 *     sonde_device_work(&launch, &(struct sonde_work){...});
 *
 * Work counts if its launch was recorded and no reset has come since, whenever it ends. It is in
 * the record at once, so a kill loses only what has not been handed in.
 *
 * Every function may be called on any thread and with the guard in any state, but not in a signal
 * handler. None calls malloc, and all keep errno. An id is 0 where nothing is being recorded or a
 * limit has been reached, and every function accepts 0. */
#ifndef SONDE_ADAPTERS_DEVICE_DEVICE_H
#define SONDE_ADAPTERS_DEVICE_DEVICE_H

#include "record/format_device.h"
#include "runtime/tree.h"

/* The id of the model's device `number`. The texts count on the first call only. `unique_id` is the
 * same in every process, such as a UUID or a PCI address; it may be NULL. */
SONDE_EXPORT uint32_t sonde_device(enum sonde_device_model model, uint32_t number, const char *name,
                                   const char *unique_id);

/* The id of the device's stream `number`. Without such a notion, use number 0. */
SONDE_EXPORT uint32_t sonde_device_stream(uint32_t device, uint32_t number);

/* The id of the memory space of that name, such as "device" or "pinned". `device` may be 0. */
SONDE_EXPORT uint32_t sonde_device_space(enum sonde_device_model model, uint32_t device,
                                         const char *name);

/* A lasting region for a name that is known only at run time. Never NULL: past a limit, all new
 * names share one. A name may be mangled. */
SONDE_EXPORT const struct sonde_region *
sonde_device_region(const char *name, enum sonde_region_kind kind, enum sonde_class call_class);

/* That of a kernel or a label; NULL without a name. */
static inline const struct sonde_region *sonde_device_named(const char *name)
{
    return name ? sonde_device_region(name, SONDE_KIND_DEVICE, SONDE_CLASS_OTHER) : NULL;
}

/* Keeps the process in the run however briefly it lives. A launch sees to that itself. */
SONDE_EXPORT void sonde_device_keep_process(void);

/* Where and when work was asked for. Zeroed, it stands for a launch that was not recorded. */
struct sonde_launch {
    uint64_t id;
    uint64_t ticks;      /* no later than the work's start */
    uint32_t node;       /* 0 outside any call, and where the launch is not known */
    uint16_t thread;     /* likewise */
    uint16_t generation; /* the low bits */
};

/* A ticket for the innermost call that this thread is inside, which must be the one that launches:
 * if that call is not being recorded, use a zeroed ticket. The result is zeroed in a pause.
 * `stream` may be 0 where it is not yet known. */
SONDE_EXPORT struct sonde_launch sonde_device_launch(uint32_t stream);

/* For a model that reports work under a correlation id. Remember zeroed tickets too. A ticket can
 * be recalled many times (for a graph's kernels) until the ids have gone SONDE_LAUNCH_WINDOW
 * further. After that, or if there was none, the result is a ticket without a path; it is zeroed
 * in a pause. */
SONDE_EXPORT void sonde_device_remember(enum sonde_device_model model, uint64_t correlation,
                                        struct sonde_launch launch);
SONDE_EXPORT struct sonde_launch sonde_device_recall(enum sonde_device_model model,
                                                     uint64_t correlation);

enum {
    SONDE_LAUNCH_WINDOW = 1 << 18
};

/* For a function that waits for a device in some calls only, and so lacks SONDE_CLASS_WAIT: counts
 * this call as waiting. It comes between sonde_call_stop and sonde_call_end. */
struct sonde_call;
SONDE_EXPORT void sonde_device_count_wait(const struct sonde_call *call);

struct sonde_work {
    enum sonde_work_type type;         /* any but SONDE_WORK_ALLOCATION */
    uint32_t stream;                   /* or 0: then it is in no device's busy time, nor traced */
    const struct sonde_region *region; /* of SONDE_KIND_DEVICE; NULL to name it after its type */
    uint64_t start_ns, end_ns;         /* by the device's clock; both 0 if it was not timed */
    /* That clock during the launching call. Until one is given it is taken for CLOCK_MONOTONIC. */
    uint64_t queued_ns;
    uint64_t bytes;
    struct sonde_geometry geometry;
};

SONDE_EXPORT void sonde_device_work(const struct sonde_launch *launch,
                                    const struct sonde_work *work);

/* `address` is anything that names the allocation within its space until it is freed. `label` may
 * be NULL. Freeing what is not known does nothing; it must be told in a pause as well. */
SONDE_EXPORT void sonde_device_allocate(const struct sonde_launch *launch, uint32_t space,
                                        uint64_t address, uint64_t bytes, const char *label);
SONDE_EXPORT void sonde_device_free(uint32_t space, uint64_t address);

/* Counts records of work that were lost. For what cannot be measured at all (no driver, another
 * tool), say why with sonde_store_note. */
SONDE_EXPORT void sonde_device_drop(enum sonde_device_model model, uint64_t records);

#endif
