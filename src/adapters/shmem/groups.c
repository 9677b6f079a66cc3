/* Records each active set as a communicator, so that the analysis can match its collectives. */
#include "adapters/shmem/calls.h"
#include "base/lock.h"
#include "record/format_comm.h"
#include "runtime/store.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_SETS = 4096,
    MAX_LOG_STRIDE = 30
};

static struct {
    struct sonde_shmem_group all;
    int pe_count;
    struct sonde_lock lock;
    struct sonde_map sets; /* communicators, by start and stride, and size */
} groups;

static void record_name(uint32_t comm, int start, int stride, int size)
{
    char name[64] = "all PEs";
    int last = start + (size - 1) * stride;
    if (size != groups.pe_count)
        snprintf(name, sizeof name, stride > 1 ? "PEs %d-%d by %d" : "PEs %d-%d", start, last,
                 stride);
    size_t bytes = strlen(name) + 1;
    struct sonde_rec_comm_name *entry =
        sonde_store_begin(SONDE_REC_COMM_NAME, sizeof *entry + bytes, NULL);
    if (!entry)
        return;
    entry->comm = comm;
    memcpy(entry->name, name, bytes);
    sonde_store_commit();
}

static uint32_t record_set(const struct sonde_shmem_call *call, int start, int stride, int size,
                           int rank)
{
    uint32_t id = 0;
    uint32_t creator = sonde_tree_region(&call->function->region);
    struct sonde_rec_comm *entry = sonde_store_begin(SONDE_REC_COMM, sizeof *entry, &id);
    if (!entry)
        return 0;
    *entry = (struct sonde_rec_comm){.entry = entry->entry,
                                     .id = id,
                                     .origin = SONDE_COMM_GROUPED,
                                     .sequence = ~(uint64_t)size, /* MPI's count up from 0 */
                                     .tag = (uint64_t)start << 32 | (uint32_t)stride,
                                     .created = sonde_clock_ticks(),
                                     .creator = creator,
                                     .size = size,
                                     .rank = rank,
                                     .leader = start};
    sonde_store_commit();
    record_name(id, start, stride, size);
    return id;
}

void sonde_shmem_groups_start(const struct sonde_shmem_call *call, int pe, int pe_count)
{
    groups.pe_count = pe_count;
    groups.all = (struct sonde_shmem_group){record_set(call, 0, 1, pe_count, pe), pe};
}

struct sonde_shmem_group sonde_shmem_all(void)
{
    return groups.all;
}

static uint32_t find_set(const struct sonde_shmem_call *call, int start, int stride, int size,
                         int rank)
{
    struct sonde_thread *thread = sonde_local.thread;
    uint64_t shape = (uint64_t)start << 32 | (uint32_t)stride;
    uint64_t mark = sonde_hash_add((uintptr_t)&groups, (uint64_t)size);
    uint32_t comm = (uint32_t)sonde_map_get(&thread->memo, mark, shape);
    if (comm)
        return comm;
    sonde_lock(&groups.lock);
    comm = (uint32_t)sonde_map_get(&groups.sets, shape, (uint64_t)size);
    if (!comm && groups.sets.count < MAX_SETS &&
        (comm = record_set(call, start, stride, size, rank)))
        sonde_map_put(&groups.sets, shape, (uint64_t)size, comm);
    sonde_unlock(&groups.lock);
    if (comm)
        sonde_thread_remember(thread, mark, shape, comm);
    return comm;
}

struct sonde_shmem_group sonde_shmem_set(const struct sonde_shmem_call *call, int start,
                                         int log_stride, int size)
{
    if (size == groups.pe_count)
        return groups.all;
    bool fits = start >= 0 && size > 0 && log_stride >= 0 && log_stride <= MAX_LOG_STRIDE &&
                start + ((int64_t)(size - 1) << log_stride) < groups.pe_count;
    int stride = fits && size > 1 ? 1 << log_stride : 1;
    int distance = fits ? groups.all.rank - start : -1;
    if (distance < 0 || distance % stride || distance / stride >= size)
        return (struct sonde_shmem_group){0, -1};
    int rank = distance / stride;
    return (struct sonde_shmem_group){find_set(call, start, stride, size, rank), rank};
}
