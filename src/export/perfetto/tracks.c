/* A rank is a process with a track for each thread, counter and device stream. */
#include "analysis/store.h"
#include "base/alloc.h"
#include "export/perfetto/trace.h"

#include <stdlib.h>

/* Tracks are numbered from 1: ranks, then streams, then all others. The same numbers serve as
 * process and thread ids, since the real ones repeat from host to host. */
static uint64_t rank_track(uint32_t rank)
{
    return 1 + (uint64_t)rank;
}

uint64_t sonde_perfetto_stream_track(const struct perfetto *perfetto, size_t stream)
{
    return rank_track(perfetto->timeline.run->size) + stream;
}

/* The track with that key, which may be new. */
static uint64_t further_track(struct perfetto *perfetto, const void *owner, uint64_t number,
                              bool *is_new)
{
    size_t known = perfetto->further_tracks.count;
    uint32_t place = sonde_map_number(&perfetto->further_tracks, (uintptr_t)owner, number);
    *is_new = place > known;
    return sonde_perfetto_stream_track(
        perfetto, sonde_replay_trace(perfetto->timeline.replay)->stream_count + place);
}

/* Returns where the description of the track's `kind` starts. */
static size_t open_track(struct perfetto *perfetto, uint64_t track, unsigned kind)
{
    sonde_perfetto_open_body(perfetto, PACKET_TRACK);
    sonde_proto_number(&perfetto->proto, TRACK_ID, track);
    return sonde_proto_open(&perfetto->proto, kind);
}

static void declare_rank(struct perfetto *perfetto, const struct sonde_rank *rank)
{
    if (perfetto->rank_is_declared[rank->number])
        return;
    perfetto->rank_is_declared[rank->number] = true;
    char *name = sonde_format("rank %u on %s", rank->number, rank->process->host);
    size_t process = open_track(perfetto, rank_track(rank->number), TRACK_PROCESS);
    sonde_proto_number(&perfetto->proto, PROCESS_ID, rank_track(rank->number));
    sonde_proto_text(&perfetto->proto, PROCESS_NAME, name);
    sonde_proto_close(&perfetto->proto, process);
    sonde_perfetto_close_packet(perfetto);
    free(name);
}

void sonde_perfetto_declare_thread(struct perfetto *perfetto, const struct sonde_lane *lane)
{
    declare_rank(perfetto, lane->process->rank);
    uint64_t track = sonde_perfetto_stream_track(perfetto, lane->stream);
    char *name = sonde_format("thread %u", lane->thread);
    size_t thread = open_track(perfetto, track, TRACK_THREAD);
    sonde_proto_number(&perfetto->proto, PROCESS_ID, rank_track(lane->rank));
    sonde_proto_number(&perfetto->proto, THREAD_ID, lane->thread ? track : rank_track(lane->rank));
    sonde_proto_text(&perfetto->proto, THREAD_NAME, name);
    sonde_proto_close(&perfetto->proto, thread);
    sonde_perfetto_close_packet(perfetto);
    free(name);
}

static void declare_counter(struct perfetto *perfetto, const struct sonde_counter_step *reading,
                            uint64_t track)
{
    const struct sonde_run_counter *counter =
        &perfetto->timeline.counters->counters[reading->counter];
    char *label = sonde_counter_label(counter);
    declare_rank(perfetto, reading->process->rank);
    size_t description = open_track(perfetto, track, TRACK_COUNTER);
    sonde_proto_text(&perfetto->proto, COUNTER_UNIT, counter->unit);
    sonde_proto_close(&perfetto->proto, description);
    sonde_proto_number(&perfetto->proto, TRACK_PARENT, rank_track(reading->process->rank->number));
    sonde_proto_text(&perfetto->proto, TRACK_NAME, label);
    sonde_perfetto_close_packet(perfetto);
    free(label);
}

uint64_t sonde_perfetto_counter_track(struct perfetto *perfetto,
                                      const struct sonde_counter_step *reading)
{
    bool is_new = false;
    uint64_t track = further_track(perfetto, reading->process, reading->counter, &is_new);
    if (is_new)
        declare_counter(perfetto, reading, track);
    return track;
}

/* Frees `name`. */
static void declare_child(struct perfetto *perfetto, uint64_t track, uint64_t parent, char *name)
{
    sonde_perfetto_open_body(perfetto, PACKET_TRACK);
    sonde_proto_number(&perfetto->proto, TRACK_ID, track);
    sonde_proto_number(&perfetto->proto, TRACK_PARENT, parent);
    sonde_proto_text(&perfetto->proto, TRACK_NAME, name);
    sonde_perfetto_close_packet(perfetto);
    free(name);
}

uint64_t sonde_perfetto_device_track(struct perfetto *perfetto,
                                     const struct sonde_device_track *work)
{
    declare_rank(perfetto, work->process->rank);
    bool is_new = false;
    uint64_t device = further_track(perfetto, work->device, 0, &is_new);
    if (is_new)
        declare_child(perfetto, device, rank_track(work->process->rank->number),
                      sonde_device_label(work->device));
    uint64_t track = further_track(perfetto, work->stream, work->slices->row, &is_new);
    declare_child(perfetto, track, device, sonde_device_track_label(work));
    return track;
}
