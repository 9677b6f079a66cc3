#include "analysis/replay/pass.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NOTABLE_CORRECTION_NS = 100 * 1000
};

static void find_parties(struct sonde_replay *replay)
{
    struct sonde_trace_files *trace = &replay->trace;
    for (uint32_t i = 0; i < trace->stream_count; i++) {
        if (!i || trace->streams[i].process != trace->streams[i - 1].process) {
            replay->surveys =
                sonde_grow(replay->surveys, replay->party_count, sizeof *replay->surveys);
            replay->surveys[replay->party_count++].range = (struct sonde_stream_range){trace, i, 0};
        }
        replay->surveys[replay->party_count - 1].range.count++;
        replay->stored_bytes += trace->streams[i].stored_bytes;
    }
}

static void survey_parties(struct sonde_replay *replay)
{
    struct sonde_progress progress =
        sonde_progress_start("reading the trace", replay->stored_bytes);
    uint64_t done = 0;
    for (uint32_t i = 0; i < replay->party_count; i++) {
        struct sonde_stream_range range = replay->surveys[i].range;
        if (sonde_party_needs_survey(replay, i) && sonde_party_is_own(replay, i))
            sonde_survey(&replay->surveys[i], &progress, done);
        for (uint32_t s = 0; s < range.count; s++)
            done += replay->trace.streams[range.first + s].stored_bytes;
    }
    sonde_progress_end(&progress);
}

static bool prepare(struct sonde_replay *replay, struct sonde_error *error)
{
    size_t first_warning = replay->run->warning_count;
    survey_parties(replay);
    if (!sonde_gather_surveys(replay, first_warning, error))
        return false;
    if (replay->clocks.count > 1) {
        if (!sonde_arrange_supplies(replay, "aligning", error))
            return false;
        if (!sonde_team_assists(replay->team))
            sonde_align_clocks(replay);
    }
    return sonde_arrange_supplies(replay, "events", error);
}

struct sonde_replay *sonde_replay_open(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_replay *replay = sonde_calloc(1, sizeof *replay);
    replay->run = run;
    replay->team = run->team;
    run->team = NULL;
    if (!sonde_trace_open(run, &replay->trace, error)) {
        free(replay);
        return NULL;
    }
    if (!replay->trace.stream_count) {
        sonde_fail(error, "%s has no trace; record one with sonde run --trace", run->directory);
        sonde_replay_close(replay);
        return NULL;
    }
    replay->roles = sonde_roles_of(run);
    sonde_seats_open(&replay->seats, run);
    sonde_clocks_open(&replay->clocks, run);
    find_parties(replay);
    if (prepare(replay, error))
        return replay;
    sonde_replay_close(replay);
    return NULL;
}

void sonde_replay_close(struct sonde_replay *replay)
{
    for (uint32_t i = 0; i < replay->party_count; i++) {
        sonde_map_free(&replay->surveys[i].distant);
        free(replay->surveys[i].corrections);
    }
    free(replay->surveys);
    free(replay->roles);
    sonde_clocks_close(&replay->clocks);
    sonde_seats_close(&replay->seats);
    sonde_trace_close(&replay->trace);
    free(replay);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void warn(struct sonde_run *run, const struct sonde_replay_counts *counts)
{
    if (counts->unmatched_sends || counts->unmatched_receives)
        sonde_run_warn(run,
                       "%" PRIu64 " send%s and %" PRIu64 " receive%s in the trace are unmatched, "
                       "beside %" PRIu64 " matched message%s",
                       counts->unmatched_sends, plural(counts->unmatched_sends),
                       counts->unmatched_receives, plural(counts->unmatched_receives),
                       counts->messages, plural(counts->messages));
    if (counts->partial_meetings)
        sonde_run_warn(run, "the trace lacks some members of %" PRIu64 " collective operation%s",
                       counts->partial_meetings, plural(counts->partial_meetings));
    if (counts->largest_correction >= NOTABLE_CORRECTION_NS)
        sonde_run_warn(run,
                       "the hosts' clocks could not be aligned exactly: the end of %" PRIu64
                       " call%s was moved by up to %.3f ms, so that no message arrives before it "
                       "was sent",
                       counts->corrections, plural(counts->corrections),
                       (double)counts->largest_correction * 1e-6);
}

struct sonde_replay_counts sonde_replay_run(struct sonde_replay *replay, const char *activity,
                                            const struct sonde_consumer *consumer)
{
    struct sonde_replay_counts counts =
        sonde_pass_run(replay, activity, consumer, SONDE_PASS_CORRECTED);
    warn(replay->run, &counts);
    return counts;
}

void sonde_replay_run_own(struct sonde_replay *replay, const char *activity,
                          const struct sonde_consumer *consumer)
{
    sonde_pass_run(replay, activity, consumer, SONDE_PASS_OWN);
}

const struct sonde_trace_files *sonde_replay_trace(const struct sonde_replay *replay)
{
    return &replay->trace;
}

struct sonde_team *sonde_replay_team(const struct sonde_replay *replay)
{
    return replay->team;
}

struct sonde_cursor *sonde_replay_cursor(struct sonde_replay *replay, size_t stream)
{
    return sonde_cursor_open(&replay->trace, stream);
}

int64_t sonde_replay_time(const struct sonde_replay *replay, const struct sonde_process *process,
                          uint64_t ticks)
{
    return sonde_clock_time(&replay->clocks.maps[sonde_clock_of(&replay->clocks, process)], ticks);
}

uint64_t sonde_replay_origin(const struct sonde_replay *replay)
{
    return replay->clocks.origin;
}

int64_t sonde_replay_member(const struct sonde_replay *replay, uint32_t comm, uint32_t seat)
{
    struct sonde_seat_range range = replay->seats.ranges[comm];
    uint32_t rank = seat < range.count ? replay->seats.ranks[range.first + seat] : SONDE_NO_RANK;
    return rank == SONDE_NO_RANK ? -1 : (int64_t)rank;
}
