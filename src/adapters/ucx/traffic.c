#include "adapters/ucx/traffic.h"

#include "adapters/counters/charge.h"
#include "adapters/ucx/library.h"
#include "base/lock.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_CHANNELS = 256,
    MAX_NAME = 64,
    NO_COUNTER = SONDE_UCX_COUNTERS
};

/* The counters that each flow adds its messages and its bytes to. */
static const struct {
    uint8_t messages, bytes;
} counters_of[SONDE_UCX_FLOWS] = {
    [SONDE_UCX_AM_SHORT] = {SONDE_UCX_AM, SONDE_UCX_BYTES_SHORT},
    [SONDE_UCX_AM_BCOPY] = {SONDE_UCX_AM, SONDE_UCX_BYTES_BCOPY},
    [SONDE_UCX_AM_ZCOPY] = {SONDE_UCX_AM, SONDE_UCX_BYTES_ZCOPY},
    [SONDE_UCX_PUT_SHORT] = {SONDE_UCX_PUT, SONDE_UCX_BYTES_SHORT},
    [SONDE_UCX_PUT_BCOPY] = {SONDE_UCX_PUT, SONDE_UCX_BYTES_BCOPY},
    [SONDE_UCX_PUT_ZCOPY] = {SONDE_UCX_PUT, SONDE_UCX_BYTES_ZCOPY},
    [SONDE_UCX_GET_SHORT] = {SONDE_UCX_GET, SONDE_UCX_BYTES_SHORT},
    [SONDE_UCX_GET_BCOPY] = {SONDE_UCX_GET, SONDE_UCX_BYTES_BCOPY},
    [SONDE_UCX_GET_ZCOPY] = {SONDE_UCX_GET, SONDE_UCX_BYTES_ZCOPY},
    [SONDE_UCX_TAG_SHORT] = {SONDE_UCX_TAG, SONDE_UCX_BYTES_SHORT},
    [SONDE_UCX_TAG_BCOPY] = {SONDE_UCX_TAG, SONDE_UCX_BYTES_BCOPY},
    [SONDE_UCX_TAG_ZCOPY] = {SONDE_UCX_TAG, SONDE_UCX_BYTES_ZCOPY},
    [SONDE_UCX_ATOMIC_OPERATION] = {SONDE_UCX_ATOMIC, NO_COUNTER},
    [SONDE_UCX_AM_RECEIVED] = {SONDE_UCX_RX_AM, SONDE_UCX_RX_AM_BYTES},
};

static struct channel {
    char transport[MAX_NAME], device[MAX_NAME];
    _Atomic(struct sonde_counter *) counters[SONDE_UCX_COUNTERS]; /* each from its first use */
} channels[MAX_CHANNELS];
static size_t channel_count;
static struct sonde_lock channels_lock;

sonde_ucx_channel sonde_ucx_channel_of(const char *transport, const char *device)
{
    sonde_lock(&channels_lock);
    size_t i = 0;
    while (i < channel_count && (strncmp(channels[i].transport, transport, MAX_NAME - 1) != 0 ||
                                 strncmp(channels[i].device, device, MAX_NAME - 1) != 0))
        i++;
    if (i == channel_count && i < MAX_CHANNELS) {
        snprintf(channels[i].transport, MAX_NAME, "%s", transport);
        snprintf(channels[i].device, MAX_NAME, "%s", device);
        channel_count++;
    }
    sonde_unlock(&channels_lock);
    return i < MAX_CHANNELS ? (i + 1) * SONDE_UCX_FLOWS : 0;
}

static struct sonde_counter *counter_of(struct channel *channel, enum sonde_ucx_counter which)
{
    struct sonde_counter *counter = channel->counters[which];
    if (counter)
        return counter;
    bool counts_bytes = which <= SONDE_UCX_BYTES_ZCOPY || which == SONDE_UCX_RX_AM_BYTES;
    counter = sonde_counter_define(&(struct sonde_counter_info){
        .source = SONDE_UCX_SOURCE,
        .name = sonde_ucx_counter_name(which),
        .unit = counts_bytes ? "B" : NULL,
        .transport = channel->transport,
        .device = channel->device,
        .scope = SONDE_SCOPE_THREAD,
    });
    channel->counters[which] = counter;
    return counter;
}

static uint64_t *cell_of(struct sonde_thread *thread, struct channel *channel, unsigned which)
{
    if (which == NO_COUNTER || !sonde_ucx_within_limit(which))
        return &thread->lost_tally[SONDE_COUNT_OF(thread->lost_tally) - 1];
    return &sonde_counter_cell(thread, counter_of(channel, which), thread->scope->node)->integer;
}

static void count(struct sonde_thread *thread, uint32_t channel_flow, uint64_t bytes)
{
    struct sonde_ucx_recent *recent = thread->parts[SONDE_PART_UCX];
    if (!recent)
        recent = sonde_arena_alloc(&thread->arena, SONDE_UCX_RECENT * sizeof *recent);
    if (!recent) {
        sonde_store_count_loss();
        return;
    }
    thread->parts[SONDE_PART_UCX] = recent;

    struct channel *channel = &channels[channel_flow / SONDE_UCX_FLOWS - 1];
    enum sonde_ucx_flow flow = channel_flow % SONDE_UCX_FLOWS;
    recent = sonde_ucx_place(recent, thread->scope->node, channel_flow);
    *recent = (struct sonde_ucx_recent){thread->scope->node, channel_flow,
                                        cell_of(thread, channel, counters_of[flow].messages),
                                        cell_of(thread, channel, counters_of[flow].bytes)};
    *recent->messages += 1;
    *recent->bytes += bytes;
}

/* The guard may be busy already, when sonde itself calls MPI. No lock is held then, and messages of
 * the program's can arrive in such a call, so these count too. */
void sonde_ucx_count_slowly(uint32_t channel_flow, uint64_t bytes)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = sonde_thread_attend();
    if (thread && !thread->paused)
        count(thread, channel_flow, bytes);
    sonde_visit_end(visit);
}

/* The channels stay, since the child inherits the interfaces that name them. */
void sonde_ucx_traffic_forget(void)
{
    sonde_unlock(&channels_lock);
    for (size_t i = 0; i < channel_count; i++) {
        for (size_t which = 0; which < SONDE_UCX_COUNTERS; which++)
            channels[i].counters[which] = NULL;
    }
}
