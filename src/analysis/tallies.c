/* Decodes the types of tally that record/format.h and record/format_comm.h define. */
#include "analysis/loader.h"

const void *sonde_tally_as(const struct sonde_tally *tally, enum sonde_rec_type type, size_t size)
{
    const struct sonde_rec_entry *entry = &tally->entry->entry;
    return entry->type == type && sonde_entry_size(entry) >= size ? entry : NULL;
}

double sonde_tally_seconds(const struct sonde_tally *tally, uint64_t ticks)
{
    return (double)ticks * tally->process->header.seconds_per_tick;
}

bool sonde_tally_calls(const struct sonde_tally *tally, struct sonde_calls *calls)
{
    const struct sonde_rec_calls *entry = sonde_tally_as(tally, SONDE_REC_CALLS, sizeof *entry);
    if (!entry || !(entry->calls || entry->bytes_sent || entry->bytes_received))
        return false;
    bool timed = entry->inverted_min != 0;
    *calls =
        (struct sonde_calls){.calls = entry->calls,
                             .bytes_sent = entry->bytes_sent,
                             .bytes_received = entry->bytes_received,
                             .time = sonde_tally_seconds(tally, entry->ticks),
                             .min = timed ? sonde_tally_seconds(tally, ~entry->inverted_min) : 0,
                             .max = sonde_tally_seconds(tally, entry->max),
                             .timed = timed,
                             .estimated = entry->untimed != 0};
    return true;
}

void sonde_calls_add(struct sonde_calls *sum, const struct sonde_calls *calls)
{
    sum->calls += calls->calls;
    sum->bytes_sent += calls->bytes_sent;
    sum->bytes_received += calls->bytes_received;
    sum->time += calls->time;
    sum->estimated |= calls->estimated;
    sum->has_sync |= calls->has_sync;
    sum->sync_wait += calls->sync_wait;
    sum->self += calls->self;
    sum->samples += calls->samples;
    if (!calls->timed)
        return;
    if (!sum->timed || calls->min < sum->min)
        sum->min = calls->min;
    if (calls->max > sum->max)
        sum->max = calls->max;
    sum->timed = true;
}

bool sonde_tally_transfers(const struct sonde_tally *tally, struct sonde_transfers *transfers)
{
    const struct sonde_rec_transfers *entry =
        sonde_tally_as(tally, SONDE_REC_TRANSFERS, sizeof *entry);
    if (!entry || !entry->count)
        return false;
    union sonde_transfer_key key = {entry->tally.key};
    const struct sonde_local_comm *comm = key.comm ? &tally->process->comms[key.comm - 1] : NULL;
    *transfers = (struct sonde_transfers){
        .comm = comm ? comm->comm : 0,
        .comm_size = comm ? (uint32_t)comm->entry->size : 0,
        .size_bin = key.size_bin,
        .volume_bin = key.volume_bin,
        .flags = key.flags,
        .count = entry->count,
        .time = sonde_tally_seconds(tally, entry->ticks),
        .size = entry->size,
        .volume = entry->volume,
        .min_size = entry->inverted_min_size ? ~entry->inverted_min_size : 0,
        .max_size = entry->max_size};
    return true;
}

bool sonde_tally_completions(const struct sonde_tally *tally, struct sonde_completions *completions)
{
    const struct sonde_rec_completions *entry =
        sonde_tally_as(tally, SONDE_REC_COMPLETIONS, sizeof *entry);
    if (!entry || !(entry->requests || entry->ticks))
        return false;
    *completions = (struct sonde_completions){(enum sonde_class)entry->tally.key, entry->requests,
                                              sonde_tally_seconds(tally, entry->ticks)};
    return true;
}

bool sonde_tally_sync(const struct sonde_tally *tally, struct sonde_sync *sync)
{
    const struct sonde_rec_sync *entry = sonde_tally_as(tally, SONDE_REC_SYNC, sizeof *entry);
    if (!entry || !(entry->wait_ticks || entry->inverted_min_transfer))
        return false;
    uint64_t min = entry->inverted_min_transfer ? ~entry->inverted_min_transfer : 0;
    *sync = (struct sonde_sync){sonde_tally_seconds(tally, entry->wait_ticks),
                                sonde_tally_seconds(tally, min),
                                sonde_tally_seconds(tally, entry->max_transfer)};
    return true;
}

bool sonde_tally_samples(const struct sonde_tally *tally, struct sonde_samples *samples)
{
    const struct sonde_rec_samples *entry =
        sonde_tally_as(tally, (enum sonde_rec_type)SONDE_REC_SAMPLES, sizeof *entry);
    if (!entry || !entry->count)
        return false;
    *samples = (struct sonde_samples){entry->count, (double)entry->cpu_ns * 1e-9,
                                      entry->tally.key == SONDE_SAMPLE_IN_CALL};
    return true;
}

bool sonde_tally_traffic(const struct sonde_run *run, const struct sonde_tally *tally,
                         struct sonde_traffic *traffic)
{
    const struct sonde_rec_peer *entry = sonde_tally_as(tally, SONDE_REC_PEER, sizeof *entry);
    if (!entry || !(entry->messages || entry->bytes))
        return false;
    union sonde_peer_key key = {entry->tally.key};
    int64_t peer = key.comm ? sonde_comm_peer(run, tally->process, key.comm, (uint32_t)key.rank)
                            : (int64_t)run->worlds[tally->process->rank->world].first + key.rank;
    *traffic = (struct sonde_traffic){key.kind, peer, entry->messages, entry->bytes};
    return true;
}
