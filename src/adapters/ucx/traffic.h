/* Counts what UCX's transports carry, by thread and call path. This is a hot path: each thread
 * keeps the addresses of its recent counts, and adds to them with no lock or atomic update. */
#ifndef SONDE_ADAPTERS_UCX_TRAFFIC_H
#define SONDE_ADAPTERS_UCX_TRAFFIC_H

#include "record/format_ucx.h"
#include "runtime/thread.h"

/* An operation with its way of moving the data. */
enum sonde_ucx_flow {
    SONDE_UCX_AM_SHORT,
    SONDE_UCX_AM_BCOPY,
    SONDE_UCX_AM_ZCOPY,
    SONDE_UCX_PUT_SHORT,
    SONDE_UCX_PUT_BCOPY,
    SONDE_UCX_PUT_ZCOPY,
    SONDE_UCX_GET_SHORT,
    SONDE_UCX_GET_BCOPY,
    SONDE_UCX_GET_ZCOPY,
    SONDE_UCX_TAG_SHORT,
    SONDE_UCX_TAG_BCOPY,
    SONDE_UCX_TAG_ZCOPY,
    SONDE_UCX_ATOMIC_OPERATION,
    SONDE_UCX_AM_RECEIVED,
    SONDE_UCX_FLOWS
};

/* A transport on a device. Its number is never 0, and is a multiple of SONDE_UCX_FLOWS, so that
 * adding a flow to it gives a number that tells both. */
typedef uint32_t sonde_ucx_channel;

/* Finds or makes a channel; 0 if there are too many. The guard is busy. */
sonde_ucx_channel sonde_ucx_channel_of(const char *transport, const char *device);

enum {
    SONDE_UCX_RECENT = 512 /* a power of two */
};

/* A thread's part is an array of SONDE_UCX_RECENT of these, where each key has one place. */
struct sonde_ucx_recent {
    uint32_t node;
    uint32_t channel_flow;
    uint64_t *messages, *bytes;
};

SONDE_HOT struct sonde_ucx_recent *sonde_ucx_place(struct sonde_ucx_recent *recent, uint32_t node,
                                                   uint32_t channel_flow)
{
    return &recent[(node * 17 + channel_flow) % SONDE_UCX_RECENT];
}

void sonde_ucx_count_slowly(uint32_t channel_flow, uint64_t bytes);

/* Counts one message for the call in progress, on any thread. Keeps errno. */
SONDE_HOT void sonde_ucx_count(sonde_ucx_channel channel, enum sonde_ucx_flow flow, uint64_t bytes)
{
    struct sonde_thread *thread = sonde_local.thread;
    struct sonde_ucx_recent *recent = thread->parts[SONDE_PART_UCX];
    uint32_t channel_flow = channel + flow;
    /* A paused thread always asks for attention. */
    if (SONDE_LIKELY(recent && !atomic_load_explicit(&thread->attention, memory_order_relaxed))) {
        uint32_t node = thread->scope->node;
        recent = sonde_ucx_place(recent, node, channel_flow);
        if (SONDE_LIKELY(recent->node == node && recent->channel_flow == channel_flow)) {
            *recent->messages += 1;
            *recent->bytes += bytes;
            return;
        }
    }
    sonde_ucx_count_slowly(channel_flow, bytes);
}

void sonde_ucx_traffic_forget(void);

#endif
