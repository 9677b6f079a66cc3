/* A supplier reads the processes of its block of ranks, and sends their events to the leader. */
#include "analysis/replay/pass.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <stdlib.h>

enum {
    MOST_SIGNS = 3, /* around one event */
    LONGEST_BATCH = SONDE_BATCH_HEADER_WORDS + SONDE_BATCH_WORDS + SONDE_EVENT_WORDS + MOST_SIGNS
};

struct source {
    struct sonde_reader reader;
    uint64_t ticks; /* of the last event that was sent */
    uint32_t thread;
};

static uint32_t *put_event(uint32_t *at, struct source *source)
{
    struct sonde_reader *reader = &source->reader;
    if (reader->thread != source->thread)
        *at++ = sonde_sign_word(SONDE_SIGN_THREAD, source->thread = reader->thread);
    at = sonde_put_event(at, source->ticks, reader->event);
    source->ticks = reader->event->ticks;
    sonde_reader_advance(reader);
    if ((!reader->event || reader->thread != source->thread) &&
        sonde_reader_is_past(reader, source->thread))
        *at++ = sonde_sign_word(SONDE_SIGN_PAST, source->thread);
    return at;
}

static void put_batch(struct sonde_parcel *parcel, uint32_t party, struct source *source)
{
    uint32_t *first = &parcel->words[parcel->count + SONDE_BATCH_HEADER_WORDS];
    uint32_t *at = first;
    while (source->reader.event && at < first + SONDE_BATCH_WORDS)
        at = put_event(at, source);
    *at++ = sonde_sign_word(source->reader.event ? SONDE_SIGN_MORE : SONDE_SIGN_COMPLETE, 0);
    struct sonde_batch_header header = {party, (uint32_t)(at - first),
                                        sonde_reader_progress(&source->reader)};
    memcpy(&parcel->words[parcel->count], &header, sizeof header);
    parcel->count = (size_t)(at - parcel->words);
}

/* The leader needs a process's next batch as soon as it has passed the last event before that. */
static uint64_t time_of_need(const struct sonde_replay *replay, const struct source *source)
{
    int64_t time = sonde_replay_time(replay, sonde_surveyed(source->reader.survey), source->ticks);
    return time > 0 ? (uint64_t)time : 0;
}

/* Damage ends the stream before its parcel. The leader then reads the rest, and warns if it meets
 * the damage too: the fault may be this host's alone. */
static bool send_batches(const struct sonde_replay *replay, struct source *sources,
                         struct sonde_heap *due, const char *topic, struct sonde_error *error)
{
    struct sonde_relay relay = {replay->team, 0, topic, 0};
    struct sonde_parcel parcel = {
        sonde_allocate(SONDE_PARCEL_WORDS + LONGEST_BATCH, sizeof *parcel.words), 0};
    bool sent = true;
    while (sent && due->count) {
        uint32_t party = sonde_heap_pop(due);
        put_batch(&parcel, party, &sources[party]);
        if (sonde_trace_met_damage(&replay->trace))
            break;
        if (sources[party].reader.event)
            sonde_heap_push(due, time_of_need(replay, &sources[party]), party);
        if (parcel.count >= SONDE_PARCEL_WORDS || !due->count) {
            sent = sonde_relay_send(&relay, parcel, error);
            parcel.count = 0;
        }
    }
    free(parcel.words);
    return sent && sonde_relay_send(&relay, (struct sonde_parcel){0}, error);
}

bool sonde_supply_pass(const struct sonde_replay *replay, const char *topic,
                       struct sonde_error *error)
{
    struct source *sources = sonde_calloc(replay->party_count, sizeof *sources);
    struct sonde_heap due = {sonde_calloc(replay->party_count, sizeof *due.entries), 0};
    for (uint32_t party = 0; party < replay->party_count; party++) {
        if (sonde_party_supplier(replay, party) != replay->team->member)
            continue;
        sonde_reader_open(&sources[party].reader, &replay->surveys[party], NULL);
        sonde_heap_push(&due, 0, party);
    }
    bool sent = send_batches(replay, sources, &due, topic, error);
    for (uint32_t party = 0; party < replay->party_count; party++)
        sonde_reader_close(&sources[party].reader);
    free(due.entries);
    free(sources);
    return sent;
}
