/* Puts finished work into the tallies and the trace of the thread that hands it in. */
#include "adapters/device/model.h"
#include "runtime/call.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <string.h>

static const struct sonde_region regions_by_type[SONDE_WORK_TYPES] = {
    [SONDE_WORK_KERNEL] = {"kernel", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_TO_DEVICE] = {"copy to device", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_TO_HOST] = {"copy to host", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_ON_DEVICE] = {"copy on device", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_TO_PEER] = {"copy between devices", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_ON_HOST] = {"copy on host", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_COPY] = {"copy", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_FILL] = {"fill", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
    [SONDE_WORK_ALLOCATION] = {"allocation", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER},
};

/* The calling thread, if work of this launch is to be counted. */
static struct sonde_thread *thread_for(const struct sonde_launch *launch)
{
    struct sonde_thread *thread = launch->id ? sonde_thread_attend() : NULL;
    bool was_reset = launch->generation != (uint16_t)sonde_store_header()->generation;
    return was_reset ? NULL : thread;
}

static uint32_t node_below(struct sonde_thread *thread, uint32_t parent,
                           const struct sonde_region *region)
{
    uint32_t node = (uint32_t)sonde_map_get(&thread->memo, (uintptr_t)region, parent);
    if (!node && (node = sonde_tree_call(parent, region)))
        sonde_thread_remember(thread, (uintptr_t)region, parent, node);
    return node;
}

static bool is_timed(const struct sonde_work *work)
{
    return work->end_ns && work->end_ns >= work->start_ns;
}

/* Returns the work's node, or 0. */
static uint32_t count(struct sonde_thread *thread, const struct sonde_launch *launch,
                      const struct sonde_work *work, uint32_t place)
{
    uint32_t node = node_below(thread, launch->node,
                               work->region ? work->region : &regions_by_type[work->type]);
    if (!node)
        return 0;
    struct sonde_rec_device_work *tally =
        sonde_tally(thread, (enum sonde_rec_type)SONDE_REC_DEVICE_WORK, node,
                    sonde_work_key(launch->thread, place, work->type), sizeof *tally);
    if (is_timed(work)) {
        uint64_t ns = work->end_ns - work->start_ns;
        tally->ns += ns;
        sonde_tally_extremes(&tally->inverted_min_ns, &tally->max_ns, ns);
    } else {
        tally->untimed++;
    }
    tally->bytes += work->bytes;
    if (!tally->count)
        tally->geometry = work->geometry;
    tally->other_geometries +=
        memcmp(&tally->geometry, &work->geometry, sizeof work->geometry) != 0;
    atomic_signal_fence(memory_order_seq_cst);
    tally->count++;
    return node;
}

static void add_work(struct sonde_thread *thread, const struct sonde_launch *launch,
                     const struct sonde_work *work)
{
    uint32_t node = count(thread, launch, work, work->stream);
    uint64_t start = node && is_timed(work) ? sonde_device_occupy(launch, work) : 0;
    if (!start || !thread->trace)
        return;
    sonde_trace_event(
        thread, &(struct sonde_event){.type = SONDE_EVENT_DEVICE_WORK,
                                      .node = node,
                                      .id = sonde_device_traced_id(launch),
                                      .comm = work->stream,
                                      .peer = (int32_t)work->type,
                                      .tag = (int64_t)(start - sonde_store_header()->start_ticks),
                                      .sent = work->bytes,
                                      .count = work->end_ns - work->start_ns});
}

void sonde_device_work(const struct sonde_launch *launch, const struct sonde_work *work)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = thread_for(launch);
    if (thread)
        add_work(thread, launch, work);
    sonde_visit_end(visit);
}

void sonde_device_allocate(const struct sonde_launch *launch, uint32_t space, uint64_t address,
                           uint64_t bytes, const char *label)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = thread_for(launch);
    if (thread) {
        struct sonde_work work = {.type = SONDE_WORK_ALLOCATION, .bytes = bytes};
        if (label && *label)
            work.region = sonde_device_named(label);
        count(thread, launch, &work, sonde_device_hold(space, address, bytes) ? space : 0);
    }
    sonde_visit_end(visit);
}

void sonde_device_count_wait(const struct sonde_call *call)
{
    struct sonde_rec_device_wait *wait = sonde_path_detail(
        call->thread, call->path, (enum sonde_rec_type)SONDE_REC_DEVICE_WAIT, 0, sizeof *wait);
    wait->ticks += call->ticks;
}
