/* The measurements of a run, handed out one rank at a time so that no reader needs them all in
 * memory. Tallies of every type come through, so a new type needs only a decoder of its own. */
#ifndef SONDE_ANALYSIS_TALLIES_H
#define SONDE_ANALYSIS_TALLIES_H

#include "analysis/run.h"
#include "record/reader.h"

/* A tally with its ids translated. Several can have the same node, thread and key: add them up. */
struct sonde_tally {
    const struct sonde_rec_tally *entry;
    const struct sonde_process *process;
    uint32_t node;   /* run-wide, or 0; of samples in hidden frames, a mark for their library */
    uint32_t thread; /* within the rank, from 0: the one to credit */
};

/* A call that had not returned at the last sign of life. */
struct sonde_open_call {
    uint32_t node;
    uint32_t thread;
    double time;
};

/* The run-wide ids of what one record defines, by the record's own ids. Element 0 is 0. */
struct sonde_id_map {
    const struct sonde_process *process;
    uint32_t *nodes; /* a hidden frame has the id of the nearest node above it, or 0 */
    size_t node_count;
    uint32_t *positions; /* private */
};

struct sonde_rank_data {
    const struct sonde_run *run;
    const struct sonde_rank *rank;
    struct sonde_tally *tallies; /* without those that a reset made void */
    size_t tally_count;
    struct sonde_open_call *open_calls;
    size_t open_call_count;
    struct sonde_id_map *maps; /* one for each of the rank's processes */
    size_t map_count;
    struct sonde_translation *translation; /* private */
};

/* `data` is valid during the call only. */
typedef void sonde_rank_visitor(void *context, const struct sonde_rank_data *data);

/* Calls `visit` once for each element of `run->ranks`, IN NO PARTICULAR ORDER, from the calling
 * thread. May be called any number of times, with the same data each time; but in a large run, each
 * time unpacks every record. Fails if the run's files have changed. */
bool sonde_run_visit(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                     struct sonde_error *error);

/* The same for only some ranks: those whose flag is set, by their index in `run->ranks`. */
bool sonde_run_visit_some(struct sonde_run *run, const bool *wanted, sonde_rank_visitor *visit,
                          void *context, struct sonde_error *error);

/* As sonde_run_visit, for a visitor that reads nothing but COUNTER entries and CHARGE tallies. As a
 * rule this unpacks no record. */
bool sonde_run_visit_counters(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                              struct sonde_error *error);

/* Whether any record has an entry of this type, one that sonde knows. If none has, a view of such
 * entries needs no visit. */
bool sonde_run_has(const struct sonde_run *run, unsigned type);

/* The tally's entry if it is of this type and holds `size` bytes, else NULL. */
static inline const void *sonde_tally_as(const struct sonde_tally *tally, enum sonde_rec_type type,
                                         size_t size)
{
    const struct sonde_rec_entry *entry = &tally->entry->entry;
    return entry->type == type && sonde_entry_size(entry) >= size ? entry : NULL;
}

static inline double sonde_tally_seconds(const struct sonde_tally *tally, uint64_t ticks)
{
    return (double)ticks * tally->process->header.seconds_per_tick;
}

/* Each decoder below returns false for a tally of another type, or one that counted nothing.
 * record/format.h and record/format_comm.h say what the numbers mean. Most are inline, since every
 * visit runs them on every tally. */

struct sonde_calls {
    uint64_t calls;
    uint64_t bytes_sent, bytes_received;
    double time;     /* includes the regions below the node */
    double min, max; /* of one call, if `timed` */
    bool timed;      /* at least one call was */
    bool estimated;  /* not every call was, or the time comes from samples */

    /* Only profile.h sets these. */
    bool has_sync;
    double sync_wait; /* the part of `time` before all had arrived */
    double self;      /* the part of `time` that is in no step below */
    uint64_t samples; /* behind `self` */
};

static inline bool sonde_tally_calls(const struct sonde_tally *tally, struct sonde_calls *calls)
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

/* A zeroed `sum` is an empty one. */
static inline void sonde_calls_add(struct sonde_calls *sum, const struct sonde_calls *calls)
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

struct sonde_transfers {
    uint32_t comm;      /* run-wide; 0 if unknown */
    uint32_t comm_size; /* of this process's group; 0 if unknown */
    uint8_t size_bin, volume_bin;
    uint8_t flags; /* enum sonde_transfer_flag */
    uint64_t count;
    double time;
    uint64_t size, volume; /* sums */
    uint64_t min_size, max_size;
};

static inline bool sonde_tally_transfers(const struct sonde_tally *tally,
                                         struct sonde_transfers *transfers)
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

struct sonde_completions {
    enum sonde_class call_class;
    uint64_t requests;
    double time;
};

static inline bool sonde_tally_completions(const struct sonde_tally *tally,
                                           struct sonde_completions *completions)
{
    const struct sonde_rec_completions *entry =
        sonde_tally_as(tally, SONDE_REC_COMPLETIONS, sizeof *entry);
    if (!entry || !(entry->requests || entry->ticks))
        return false;
    *completions = (struct sonde_completions){(enum sonde_class)entry->tally.key, entry->requests,
                                              sonde_tally_seconds(tally, entry->ticks)};
    return true;
}

struct sonde_sync {
    double wait;
    double min_transfer, max_transfer;
};

static inline bool sonde_tally_sync(const struct sonde_tally *tally, struct sonde_sync *sync)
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

struct sonde_samples {
    uint64_t count;
    double cpu;
    bool in_call; /* that is measured, so they add no time */
};

static inline bool sonde_tally_samples(const struct sonde_tally *tally,
                                       struct sonde_samples *samples)
{
    const struct sonde_rec_samples *entry =
        sonde_tally_as(tally, (enum sonde_rec_type)SONDE_REC_SAMPLES, sizeof *entry);
    if (!entry || !entry->count)
        return false;
    *samples = (struct sonde_samples){entry->count, (double)entry->cpu_ns * 1e-9,
                                      entry->tally.key == SONDE_SAMPLE_IN_CALL};
    return true;
}

struct sonde_traffic {
    enum sonde_peer_kind kind;
    int64_t peer; /* a run-wide rank; -1 for a process of another world that left no record */
    uint64_t messages, bytes;
};

bool sonde_tally_traffic(const struct sonde_run *run, const struct sonde_tally *tally,
                         struct sonde_traffic *traffic);

#endif
