#include "analysis/waits/scribe.h"

#include "analysis/replay/event_words.h"
#include "analysis/waits/traits.h"

#include <stdlib.h>

enum {
    LONGEST_NOTE = 3 * SONDE_NUMBER_WORDS + SONDE_EVENT_WORDS
};

void sonde_scribe_flush(struct sonde_scribe *scribe)
{
    scribe->taker.take(scribe->taker.context,
                       (struct sonde_parcel){scribe->words, (size_t)(scribe->at - scribe->words)});
    scribe->at = scribe->words;
}

static inline struct sonde_scribe *turn_to(struct sonde_scribe *scribe,
                                           const struct sonde_lane *lane)
{
    if (scribe->stream != lane->stream)
        sonde_note(scribe, SONDE_NOTE_STREAM, scribe->stream = lane->stream);
    return scribe;
}

static inline void note_at(struct sonde_scribe *scribe, enum sonde_note kind, uint32_t value,
                           int64_t time)
{
    sonde_note(scribe, kind, value);
    sonde_note_more(scribe, (uint64_t)(time - scribe->time));
    scribe->time = time;
}

static void on_enter(void *context, const struct sonde_lane *lane)
{
    const struct sonde_interval *call = &lane->stack[lane->depth - 1];
    note_at(turn_to(context, lane), SONDE_NOTE_ENTER, call->node, call->enter);
}

static struct sonde_ticket *take_ticket(struct sonde_scribe *scribe)
{
    struct sonde_ticket *ticket = scribe->free_tickets;
    if (ticket) {
        scribe->free_tickets = ticket->next_free;
    } else {
        ticket = sonde_pool_alloc(&scribe->pool, 1, sizeof *ticket);
        ticket->number = scribe->ticket_count++;
    }
    ticket->summed = 0;
    return ticket;
}

static void on_begin(void *context, const struct sonde_lane *lane, struct sonde_part *part)
{
    const struct sonde_meeting *meeting = part->meeting;
    if (meeting->kind == SONDE_MEETING_ACCESS)
        return;
    bool receives =
        meeting->kind == SONDE_MEETING_MESSAGE && part == &meeting->parts[SONDE_RECEIVER];
    struct sonde_ticket *ticket = part->mark = take_ticket(context);
    sonde_note(turn_to(context, lane), receives ? SONDE_NOTE_MARK_RECEIVE : SONDE_NOTE_MARK,
               ticket->number);
}

static void on_settle(void *context, struct sonde_meeting *meeting)
{
    struct sonde_scribe *scribe = context;
    for (uint32_t i = 0; i < meeting->part_count; i++) {
        struct sonde_ticket *ticket = meeting->parts[i].mark;
        if (!ticket)
            continue;
        sonde_note(scribe, SONDE_NOTE_RELEASE, ticket->number);
        ticket->next_free = scribe->free_tickets;
        scribe->free_tickets = ticket;
    }
}

static void on_leave(void *context, const struct sonde_lane *lane, const struct sonde_return *done)
{
    struct sonde_scribe *scribe = turn_to(context, lane);
    size_t touch_count = done->unfinished ? 0 : done->touch_count;
    unsigned how = done->unfinished ? SONDE_LEAVE_UNFINISHED : 0;
    for (size_t i = 0; i < touch_count; i++) {
        sonde_note_needs(scribe, scribe->traits[done->call->node], &done->touches[i]);
        how |= done->touches[i].ends ? SONDE_LEAVE_ENDS_PART : 0;
    }
    note_at(scribe, SONDE_NOTE_LEAVE, how, done->call->leave);
    for (size_t i = 0; i < touch_count; i++) {
        const struct sonde_meeting *meeting = done->touches[i].part->meeting;
        if (done->touches[i].ends && meeting->kind != SONDE_MEETING_MESSAGE)
            sonde_note_meeting(scribe, lane, meeting);
    }
}

static void on_event(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                     int64_t start, int64_t end)
{
    struct sonde_scribe *scribe = turn_to(context, lane);
    note_at(scribe, SONDE_NOTE_EVENT, 0, start);
    sonde_note_more(scribe, (uint64_t)(end - start));
    scribe->at = sonde_put_event(scribe->at, event->ticks, event);
}

static void on_finish(void *context, const struct sonde_lane *lane, int64_t time)
{
    note_at(turn_to(context, lane), SONDE_NOTE_FINISH, 0, time);
}

static int64_t span_begin(const struct sonde_replay *replay, const struct sonde_run *run,
                          const struct sonde_process *process)
{
    const struct sonde_rec_header *header = &process->header;
    uint64_t begin = header->start_ticks + (run->uses_mpi ? header->span_start : 0);
    return sonde_replay_time(replay, process,
                             header->reset_ticks > begin ? header->reset_ticks : begin);
}

static int64_t span_end(const struct sonde_replay *replay, const struct sonde_run *run,
                        const struct sonde_process *process)
{
    const struct sonde_rec_header *header = &process->header;
    if (run->uses_mpi && !(header->flags & SONDE_PROCESS_MPI_STARTED))
        return span_begin(replay, run, process);
    if (header->flags & SONDE_PROCESS_MPI_ENDED)
        return sonde_replay_time(replay, process,
                                 header->start_ticks + header->paused_ticks + header->span_end);
    return header->paused_since ? sonde_replay_time(replay, process, header->paused_since)
                                : INT64_MAX;
}

static void note_spans(struct sonde_scribe *scribe, const struct sonde_replay *replay,
                       const struct sonde_run *run)
{
    const struct sonde_trace_files *trace = sonde_replay_trace(replay);
    for (uint32_t i = 0; i < trace->stream_count; i++) {
        const struct sonde_process *process = trace->streams[i].process->rank->process;
        sonde_note(scribe, SONDE_NOTE_SPAN, i);
        sonde_note_more(scribe, (uint64_t)span_begin(replay, run, process));
        sonde_note_more(scribe, (uint64_t)span_end(replay, run, process));
    }
}

struct sonde_replay_counts sonde_take_notes(struct sonde_replay *replay,
                                            const struct sonde_run *run,
                                            struct sonde_note_taker taker)
{
    uint32_t *words = sonde_allocate(taker.parcel_words + LONGEST_NOTE, sizeof *words);
    struct sonde_scribe scribe = {.taker = taker,
                                  .words = words,
                                  .at = words,
                                  .full = words + taker.parcel_words,
                                  .traits = sonde_traits_of(run)};
    struct sonde_consumer consumer = {.context = &scribe,
                                      .enter = on_enter,
                                      .begin = on_begin,
                                      .leave = on_leave,
                                      .settle = on_settle,
                                      .event = on_event,
                                      .finish = on_finish};
    note_spans(&scribe, replay, run);
    struct sonde_replay_counts counts = sonde_replay_run(replay, "finding waits", &consumer);
    sonde_scribe_flush(&scribe);
    sonde_pool_free(&scribe.pool);
    free(scribe.traits);
    free(words);
    return counts;
}
