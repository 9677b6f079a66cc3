/* The records of one-sided communication. */
#include "export/otf2/archive.h"

#include "analysis/shmem.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define ALL_TARGETS OTF2_UNDEFINED_UINT32
#define FULL_SYNC (OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY)

static OTF2_RmaWinRef window_of(struct sonde_otf2 *otf2, uint32_t comm, int64_t number)
{
    return sonde_otf2_number(&otf2->windows, comm, (uint64_t)number);
}

static void complete_accesses(struct sonde_otf2_location *location, OTF2_RmaWinRef window,
                              uint32_t target, OTF2_TimeStamp time)
{
    size_t kept = 0;
    for (size_t i = 0; i < location->access_count; i++) {
        struct sonde_otf2_access access = location->accesses[i];
        if (access.window == window && (target == ALL_TARGETS || access.target == target))
            OTF2_EvtWriter_RmaOpCompleteNonBlocking(location->writer, NULL, time, window,
                                                    access.id);
        else
            location->accesses[kept++] = access;
    }
    location->access_count = kept;
}

static bool is_blocking(const struct sonde_otf2 *otf2, const struct sonde_part *part)
{
    return sonde_shmem_is_blocking(sonde_node_function(otf2->timeline.run, part->begin.node));
}

static void begin_access(struct sonde_otf2 *otf2, struct sonde_otf2_location *location,
                         const struct sonde_part *part, OTF2_TimeStamp time)
{
    const struct sonde_meeting *meeting = part->meeting;
    const struct sonde_otf2_call *call = sonde_otf2_call_at(otf2, part->begin.node);
    struct sonde_otf2_access access = {
        sonde_part_id(part), window_of(otf2, meeting->comm, meeting->tag), (uint32_t)part->peer};
    if (call->action == SONDE_OTF2_PUT)
        OTF2_EvtWriter_RmaPut(location->writer, NULL, time, access.window, access.target,
                              part->sent, access.id);
    else if (call->action == SONDE_OTF2_GET)
        OTF2_EvtWriter_RmaGet(location->writer, NULL, time, access.window, access.target,
                              part->received, access.id);
    else
        OTF2_EvtWriter_RmaAtomic(location->writer, NULL, time, access.window, access.target,
                                 call->code, part->sent, part->received, access.id);
    if (part->request || is_blocking(otf2, part))
        return;
    location->accesses = sonde_grow(location->accesses, location->access_count, sizeof access);
    location->accesses[location->access_count++] = access;
}

static void note_epoch_peer(struct sonde_otf2_location *location, const struct sonde_part *part)
{
    const struct sonde_part *parts = part->meeting->parts;
    location->epoch_peers =
        sonde_grow(location->epoch_peers, location->epoch_peer_count, sizeof(uint64_t));
    location->epoch_peers[location->epoch_peer_count++] = parts[part == parts].rank;
}

void sonde_otf2_rma_begin(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                          const struct sonde_part *part, OTF2_TimeStamp time)
{
    struct sonde_otf2_location *location = sonde_otf2_lane(otf2, lane);
    if (part->meeting->kind == SONDE_MEETING_ACCESS)
        begin_access(otf2, location, part, time);
    else if (part->meeting->kind == SONDE_MEETING_WINDOW)
        OTF2_EvtWriter_RmaCollectiveBegin(location->writer, NULL, time);
    else if (part->meeting->kind == SONDE_MEETING_EPOCH)
        note_epoch_peer(location, part);
}

static void end_collective(struct sonde_otf2_location *location, OTF2_RmaWinRef window,
                           OTF2_CollectiveOp operation, OTF2_TimeStamp time)
{
    bool is_fence = operation == OTF2_COLLECTIVE_OP_BARRIER;
    complete_accesses(location, window, ALL_TARGETS, time);
    if (operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
        OTF2_EvtWriter_RmaWinDestroy(location->writer, NULL, time, window);
    else if (!is_fence)
        OTF2_EvtWriter_RmaWinCreate(location->writer, NULL, time, window);
    OTF2_EvtWriter_RmaCollectiveEnd(location->writer, NULL, time, operation,
                                    is_fence ? FULL_SYNC : OTF2_RMA_SYNC_LEVEL_PROCESS, window,
                                    OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void sonde_otf2_rma_end(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                        const struct sonde_part *part, OTF2_TimeStamp time)
{
    const struct sonde_meeting *meeting = part->meeting;
    struct sonde_otf2_location *location = sonde_otf2_lane(otf2, lane);
    OTF2_RmaWinRef window = window_of(otf2, meeting->comm, meeting->tag);
    OTF2_CollectiveOp operation = sonde_otf2_call_at(otf2, part->begin.node)->code;
    if (meeting->kind == SONDE_MEETING_WINDOW && operation != OTF2_COLLECTIVE_OP_BARRIER)
        sonde_map_set(&otf2->created_windows, window, 0, 1);
    if (meeting->kind == SONDE_MEETING_WINDOW)
        end_collective(location, window, operation, time);
    else if (meeting->kind == SONDE_MEETING_EPOCH)
        note_epoch_peer(location, part);
    else if (is_blocking(otf2, part))
        OTF2_EvtWriter_RmaOpCompleteBlocking(location->writer, NULL, time, window,
                                             sonde_part_id(part));
    else if (part->request)
        OTF2_EvtWriter_RmaOpCompleteNonBlocking(location->writer, NULL, time, window,
                                                sonde_part_id(part));
}

void sonde_otf2_rma_end_collective(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                                   const struct sonde_part *part, uint32_t root,
                                   struct sonde_volume volume, OTF2_TimeStamp time)
{
    OTF2_CollectiveOp operation = sonde_otf2_call_at(otf2, part->begin.node)->code;
    const char *name = sonde_node_function(otf2->timeline.run, part->begin.node)->name;
    OTF2_RmaSyncLevel level = operation == OTF2_COLLECTIVE_OP_BARRIER ? OTF2_RMA_SYNC_LEVEL_PROCESS
                                                                      : OTF2_RMA_SYNC_LEVEL_NONE;
    OTF2_EvtWriter_RmaCollectiveEnd(sonde_otf2_lane(otf2, lane)->writer, NULL, time, operation,
                                    strstr(name, "barrier") ? FULL_SYNC : level,
                                    window_of(otf2, part->meeting->comm, 0), root, volume.sent,
                                    volume.received);
}

static int ascending(const void *left, const void *right)
{
    return SONDE_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void synchronise_group(struct sonde_otf2 *otf2, struct sonde_otf2_location *location,
                              OTF2_RmaWinRef window, OTF2_RmaSyncLevel level, OTF2_TimeStamp time)
{
    if (!location->epoch_peer_count)
        return;
    qsort(location->epoch_peers, location->epoch_peer_count, sizeof(uint64_t), ascending);
    OTF2_EvtWriter_RmaGroupSync(location->writer, NULL, time, level, window,
                                sonde_otf2_group(otf2, OTF2_PARADIGM_MPI, location->epoch_peers,
                                                 (uint32_t)location->epoch_peer_count));
}

void sonde_otf2_rma_synchronise(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                                uint32_t node, OTF2_TimeStamp time)
{
    struct sonde_otf2_location *location = sonde_otf2_lane(otf2, lane);
    const struct sonde_otf2_call *call = sonde_otf2_call_at(otf2, node);
    OTF2_RmaWinRef window = window_of(otf2, location->sync.comm, location->sync.tag);
    uint32_t target = location->sync.peer < 0 ? ALL_TARGETS : (uint32_t)location->sync.peer;
    switch (call->action) {
    case SONDE_OTF2_LOCK:
        OTF2_EvtWriter_RmaRequestLock(location->writer, NULL, time, window, target, 0, call->code);
        break;
    case SONDE_OTF2_UNLOCK:
        complete_accesses(location, window, target, time);
        OTF2_EvtWriter_RmaReleaseLock(location->writer, NULL, time, window, target, 0);
        break;
    case SONDE_OTF2_SYNC:
        OTF2_EvtWriter_RmaSync(location->writer, NULL, time, window, target,
                               OTF2_RMA_SYNC_TYPE_MEMORY);
        break;
    case SONDE_OTF2_OPEN_EPOCH:
        synchronise_group(otf2, location, window, OTF2_RMA_SYNC_LEVEL_NONE, time);
        break;
    case SONDE_OTF2_CLOSE_EPOCH:
        if (call->code)
            complete_accesses(location, window, ALL_TARGETS, time);
        synchronise_group(otf2, location, window, FULL_SYNC, time);
        break;
    default:
        complete_accesses(location, window, target, time);
    }
    location->sync.type = 0;
    location->epoch_peer_count = 0;
}
