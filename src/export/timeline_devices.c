/* Device work stands anywhere in a process's streams, so each process's is gathered and sorted. */
#include "export/timeline.h"

#include "analysis/replay/clocks.h"
#include "base/alloc.h"
#include "base/printable.h"

#include <stdlib.h>

enum {
    /* The mapping of clocks wavers by about this, so work that overlaps by less is moved. */
    JITTER_NS = 10 * 1000,
    MAX_ROWS = 256 /* of a stream; beyond that, work is moved however far */
};

struct gathering {
    struct sonde_timeline *timeline;
    const struct sonde_process_devices *own;
    struct sonde_device_slice *slices;
    size_t count;
};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void gather(struct gathering *gathering, const struct sonde_event *event)
{
    const struct sonde_timeline *timeline = gathering->timeline;
    const struct sonde_process *process = gathering->own->process;
    uint64_t ticks = process->header.start_ticks + (uint64_t)event->tag;
    if (!event->node || !event->comm || event->comm >= gathering->own->stream_count ||
        event->count >= SONDE_TIME_LIMIT || ticks < process->header.reset_ticks)
        return;
    /* The replay may have moved the launch. */
    uint64_t launched = sonde_map_get(&timeline->launches, (uintptr_t)process, event->id);
    int64_t start = sonde_replay_time(timeline->replay, process, ticks);
    start = launched ? later(start, (int64_t)launched - 1) : start;
    int64_t end = start + (int64_t)event->count;
    if (end < timeline->from || start > timeline->to)
        return;
    gathering->slices = sonde_grow(gathering->slices, gathering->count, sizeof *gathering->slices);
    gathering->slices[gathering->count++] =
        (struct sonde_device_slice){.stream = event->comm,
                                    .node = event->node,
                                    .type = (uint32_t)event->peer,
                                    .launch = launched ? event->id : 0,
                                    .bytes = event->sent,
                                    .start = later(start, timeline->from),
                                    .end = end < timeline->to ? end : timeline->to};
}

static void gather_stream(struct gathering *gathering, size_t stream)
{
    struct sonde_cursor *cursor = sonde_replay_cursor(gathering->timeline->replay, stream);
    for (struct sonde_event event; sonde_cursor_next(cursor, &event);) {
        if (event.type == SONDE_EVENT_DEVICE_WORK)
            gather(gathering, &event);
    }
    sonde_cursor_close(cursor);
}

static int by_track(const void *left, const void *right)
{
    const struct sonde_device_slice *a = left, *b = right;
    int order = SONDE_COMPARE(sonde_pair(a->stream, a->row), sonde_pair(b->stream, b->row));
    order = order ? order : SONDE_COMPARE(a->start, b->start);
    return order ? order : SONDE_COMPARE(a->end, b->end);
}

/* Gives each slice the first row of its stream that is free. */
static void arrange(struct sonde_device_slice *slices, size_t count, int64_t limit)
{
    int64_t ends[MAX_ROWS];
    uint32_t rows = 0;
    qsort(slices, count, sizeof *slices, by_track);
    for (struct sonde_device_slice *slice = slices; slice < slices + count; slice++) {
        if (slice > slices && slice->stream != slice[-1].stream)
            rows = 0;
        uint32_t row = 0;
        while (row < rows && row < MAX_ROWS - 1 && ends[row] > slice->start + JITTER_NS)
            row++;
        int64_t delay = row < rows ? later(ends[row] - slice->start, 0) : 0;
        rows += row == rows;
        slice->row = row;
        slice->start += delay;
        ends[row] = slice->end = slice->end < limit - delay ? slice->end + delay : limit;
    }
    qsort(slices, count, sizeof *slices, by_track);
}

static void write_tracks(const struct gathering *gathering, sonde_device_track_writer *write,
                         void *context)
{
    const struct sonde_device_slice *end = gathering->slices + gathering->count;
    for (const struct sonde_device_slice *first = gathering->slices; first < end;) {
        const struct sonde_device_place *stream = &gathering->own->streams[first->stream];
        struct sonde_device_track track = {
            gathering->own->process, &gathering->own->devices[stream->device], stream, first, 0};
        while (first < end && first->stream == track.slices->stream &&
               first->row == track.slices->row)
            first++;
        track.count = (size_t)(first - track.slices);
        write(context, &track);
    }
}

void sonde_timeline_device_tracks(struct sonde_timeline *timeline, sonde_device_track_writer *write,
                                  void *context)
{
    const struct sonde_trace_files *trace = sonde_replay_trace(timeline->replay);
    for (size_t first = 0, next = 0; first < trace->stream_count; first = next) {
        const struct sonde_process *process = trace->streams[first].process;
        struct gathering gathering = {.timeline = timeline,
                                      .own = sonde_devices_of(&timeline->devices, process)};
        bool is_wanted = gathering.own && gathering.own->stream_count > 1 &&
                         sonde_timeline_has_rank(timeline, process->rank->number);
        for (; next < trace->stream_count && trace->streams[next].process == process; next++) {
            if (is_wanted)
                gather_stream(&gathering, next);
        }
        if (gathering.count) {
            arrange(gathering.slices, gathering.count,
                    timeline->to < 4 * SONDE_TIME_LIMIT ? timeline->to : 4 * SONDE_TIME_LIMIT);
            write_tracks(&gathering, write, context);
        }
        free(gathering.slices);
    }
}

char *sonde_device_label(const struct sonde_device *device)
{
    const char *model = sonde_device_model_name(device->model);
    char *label =
        sonde_format("%s%sdevice %u%s%s", model ? model : "", model ? " " : "", device->number,
                     device->name ? ": " : "", device->name ? device->name : "");
    char *printable = sonde_printable(label);
    free(label);
    return printable;
}

char *sonde_device_track_label(const struct sonde_device_track *track)
{
    const char *more = track->slices->row ? ", overlapping" : "";
    const char *word = track->stream->model == SONDE_MODEL_OPENCL ? "queue" : "stream";
    if (track->stream->number == SONDE_OTHER_STREAMS)
        return sonde_format("other %ss%s", word, more);
    return sonde_format("%s %u%s", word, track->stream->number, more);
}
