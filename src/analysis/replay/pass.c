/* Always takes the process whose next event is earliest, and hands that event out. */
#include "analysis/replay/pass.h"

#include "base/alloc.h"

#include <stdlib.h>

static void enter(struct sonde_pass *pass, struct sonde_track *track, uint32_t node)
{
    struct sonde_lane *lane = &track->lane;
    if (lane->depth == track->stack_capacity) {
        lane->stack = sonde_grow(lane->stack, track->stack_capacity, sizeof *lane->stack);
        track->first_touch =
            sonde_grow(track->first_touch, track->stack_capacity++, sizeof(size_t));
    }
    track->first_touch[lane->depth] = track->touch_count;
    lane->stack[lane->depth++] =
        (struct sonde_interval){lane->stream, node, track->now, track->now};
    if (pass->consumer->enter)
        pass->consumer->enter(pass->consumer->context, lane);
}

static void leave(struct sonde_pass *pass, struct sonde_party *party, struct sonde_track *track,
                  bool unfinished)
{
    struct sonde_lane *lane = &track->lane;
    size_t first = track->first_touch[lane->depth - 1];
    size_t count = track->touch_count - first;
    const struct sonde_touch *touches = count ? &track->touches[first] : NULL;
    lane->stack[lane->depth - 1].leave = track->now;
    for (size_t i = 0; i < count; i++) {
        if (touches[i].begins)
            touches[i].part->begin.leave = track->now;
        if (touches[i].ends)
            touches[i].part->end.leave = track->now;
    }
    struct sonde_return done = {&lane->stack[lane->depth - 1], touches, count, unfinished};
    if (pass->consumer->leave)
        pass->consumer->leave(pass->consumer->context, lane, &done);
    for (size_t i = 0; i < count; i++)
        sonde_release(pass, sonde_gathering_of(touches[i].part));
    party->touching -= count && !first;
    track->touch_count = first;
    lane->depth--;
}

static void hand_out(const struct sonde_pass *pass, const struct sonde_party *party,
                     const struct sonde_track *track, struct sonde_event event)
{
    if (!pass->consumer->event)
        return;
    if (event.type <= SONDE_EVENT_TEAM_JOIN)
        event.comm = party->seatings[event.comm].comm;
    int64_t end =
        event.duration ? sonde_party_time(party, event.ticks + event.duration) : track->now;
    pass->consumer->event(pass->consumer->context, &track->lane, &event, track->now,
                          sonde_later(end, track->now));
}

static void withdraw(struct sonde_pass *pass, struct sonde_party *party)
{
    if (!party->lost && party->process == party->process->rank->process)
        sonde_dismiss(pass, party->process->rank->number);
    party->lost = true;
}

static const struct sonde_function *function_on_top(const struct sonde_pass *pass,
                                                    const struct sonde_lane *lane)
{
    return sonde_node_function(pass->replay->run, lane->stack[lane->depth - 1].node);
}

/* LLVM's OpenMP runtime may never tell a worker that its last barrier has ended. */
static void release_workers(struct sonde_pass *pass, struct sonde_party *party,
                            const struct sonde_event *join)
{
    for (uint32_t i = 0; i < party->survey->range.count; i++) {
        struct sonde_track *track = &party->tracks[i];
        if (!track->team_count || !sonde_reader_is_past(&party->reader, i) ||
            track->teams[track->team_count - 1].team != join->id || !track->lane.depth ||
            function_on_top(pass, &track->lane)->call_class != SONDE_CLASS_BARRIER)
            continue;
        track->now = party->now;
        sonde_operate(pass, party, track,
                      &(struct sonde_event){.type = SONDE_EVENT_TEAM_BARRIER, .id = join->id});
        leave(pass, party, track, false);
        track->team_count--;
        hand_out(pass, party, track,
                 (struct sonde_event){
                     .type = SONDE_EVENT_TEAM_END, .ticks = join->ticks, .id = join->id});
        while (track->lane.depth)
            leave(pass, party, track, false);
    }
}

static void dispatch(struct sonde_pass *pass, struct sonde_party *party, struct sonde_track *track,
                     const struct sonde_event *event)
{
    if (event->type == SONDE_EVENT_ENTER) {
        enter(pass, track, event->node);
    } else if (event->type == SONDE_EVENT_LEAVE) {
        leave(pass, party, track, false);
    } else if (event->type >= SONDE_EVENT_SEND && event->type <= SONDE_EVENT_TEAM_BARRIER) {
        if (event->ticks > party->cut_ticks)
            withdraw(pass, party);
        sonde_operate(pass, party, track, event);
        if (event->type == SONDE_EVENT_RMA_SYNC && track->lane.depth &&
            sonde_kind_communicates(function_on_top(pass, &track->lane)->kind))
            hand_out(pass, party, track, *event);
    } else if (event->type == SONDE_EVENT_DEVICE_WORK) {
        if (pass->consumer->work)
            pass->consumer->work(pass->consumer->context, &track->lane, event);
    } else {
        if (event->type == SONDE_EVENT_TEAM_JOIN)
            release_workers(pass, party, event);
        sonde_follow_team(track, event);
        hand_out(pass, party, track, *event);
    }
}

static void finish_track(struct sonde_pass *pass, struct sonde_party *party,
                         struct sonde_track *track)
{
    uint64_t cut = pass->replay->trace.streams[track->lane.stream].cut_ticks;
    party->now = track->now;
    track->now = sonde_party_time(party, cut ? cut : party->process->end_ticks);
    while (track->lane.depth)
        leave(pass, party, track, true);
    if (pass->consumer->finish)
        pass->consumer->finish(pass->consumer->context, &track->lane, track->now);
    free(track->lane.stack);
    free(track->first_touch);
    free(track->touches);
    free(track->teams);
}

static void finish_party(struct sonde_pass *pass, struct sonde_party *party)
{
    for (uint32_t i = 0; i < party->survey->range.count; i++)
        finish_track(pass, party, &party->tracks[i]);
    sonde_drop_requests(pass, party);
    withdraw(pass, party);
    free(party->tracks);
    free(party->seatings);
}

static void show_progress(const struct sonde_pass *pass, struct sonde_progress *progress)
{
    uint64_t done = 0;
    for (uint32_t i = 0; i < pass->replay->party_count; i++)
        done += sonde_reader_progress(&pass->parties[i].reader);
    sonde_progress_show(progress, done);
}

/* Replays a process for as long as no other has an earlier event. */
static void take_turn(struct sonde_pass *pass, struct sonde_party *party,
                      struct sonde_progress *progress)
{
    for (const struct sonde_event *event; (event = party->reader.event);) {
        struct sonde_track *track = &party->tracks[party->reader.thread];
        int64_t time = sonde_party_time(party, event->ticks);
        uint64_t key = sonde_order_key((uint64_t)time, event);
        if (pass->ready.count && key > pass->ready.entries[0].key) {
            sonde_heap_push(&pass->ready, key, (uint32_t)(party - pass->parties));
            return;
        }
        if (event->type == SONDE_EVENT_LEAVE &&
            (track->touch_count || pass->mode == SONDE_PASS_OWN) &&
            !sonde_may_leave(pass, party, track, time))
            return;
        party->now = track->now = time;
        dispatch(pass, party, track, event);
        sonde_reader_advance(&party->reader);
        if (++pass->counts.events % SONDE_PROGRESS_STRIDE == 0)
            show_progress(pass, progress);
        const struct sonde_party *longest = TAILQ_FIRST(&pass->parked);
        if (longest && time > longest->deadline)
            sonde_give_up(pass);
    }
    finish_party(pass, party);
}

static void start_party(struct sonde_pass *pass, uint32_t number)
{
    const struct sonde_replay *replay = pass->replay;
    struct sonde_party *party = &pass->parties[number];
    struct sonde_survey *survey = &replay->surveys[number];
    const struct sonde_stream *streams = &replay->trace.streams[survey->range.first];
    const struct sonde_process *process = streams->process;
    party->survey = survey;
    party->process = process;
    party->clock = &replay->clocks.maps[sonde_clock_of(&replay->clocks, process)];
    party->seatings = sonde_seatings_of(&replay->seats, replay->run, process);
    party->tracks = sonde_calloc(survey->range.count, sizeof *party->tracks);
    party->cut_ticks = UINT64_MAX;
    for (uint32_t i = 0; i < survey->range.count; i++) {
        party->tracks[i].lane = sonde_lane_of(&replay->trace, survey->range.first + i);
        if (streams[i].cut_ticks && streams[i].cut_ticks < party->cut_ticks)
            party->cut_ticks = streams[i].cut_ticks;
    }
    pass->present[process->rank->number] |= process == process->rank->process;
    sonde_reader_open(&party->reader, survey, sonde_delivery_of(pass->deliveries, number));
    sonde_make_ready(pass, party);
}

static void end_pass(struct sonde_pass *pass)
{
    sonde_dismiss(pass, SONDE_NO_RANK);
    for (uint32_t i = 0; i < pass->replay->party_count; i++) {
        sonde_reader_close(&pass->parties[i].reader);
        sonde_map_free(&pass->parties[i].barriers);
    }
    sonde_deliveries_close(pass->deliveries);
    sonde_map_free(&pass->channels);
    sonde_map_free(&pass->series);
    sonde_map_free(&pass->open);
    sonde_map_free(&pass->spoiled);
    sonde_map_free(&pass->blurred_windows);
    sonde_arena_free(&pass->arena);
    free(pass->parties);
    free(pass->ready.entries);
    free(pass->present);
}

struct sonde_replay_counts sonde_pass_run(struct sonde_replay *replay, const char *activity,
                                          const struct sonde_consumer *consumer,
                                          enum sonde_pass_mode mode)
{
    struct sonde_pass pass = {.replay = replay,
                              .consumer = consumer,
                              .mode = mode,
                              .patience = sonde_clocks_doubt(&replay->clocks),
                              .parties = sonde_calloc(replay->party_count, sizeof *pass.parties),
                              .ready.entries =
                                  sonde_calloc(replay->party_count, sizeof *pass.ready.entries),
                              .present = sonde_calloc(replay->run->size, sizeof *pass.present)};
    TAILQ_INIT(&pass.parked);
    if (replay->supplies)
        pass.deliveries = sonde_deliveries_open(replay, replay->supplies);
    replay->supplies = NULL;
    for (uint32_t i = 0; i < replay->party_count; i++) {
        if (mode != SONDE_PASS_OWN || sonde_party_is_own(replay, i))
            start_party(&pass, i);
    }

    struct sonde_progress progress = sonde_progress_start(activity, replay->stored_bytes);
    while (pass.ready.count || !TAILQ_EMPTY(&pass.parked)) {
        if (!pass.ready.count)
            sonde_give_up(&pass);
        take_turn(&pass, &pass.parties[sonde_heap_pop(&pass.ready)], &progress);
    }
    sonde_progress_end(&progress);
    end_pass(&pass);
    return pass.counts;
}
