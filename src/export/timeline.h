/* A trace as timeline viewers want it: properly nested slices for each thread, cut to a window of
 * time and a list of ranks, with only such communication as lies wholly inside.
 *
 * The program's own functions are not traced. They are inferred from the call paths of measured
 * calls and samples: one lasts from the first to the last of the events in a row that show it. */
#ifndef SONDE_EXPORT_TIMELINE_H
#define SONDE_EXPORT_TIMELINE_H

#include "analysis/counters.h"
#include "analysis/devices.h"
#include "analysis/replay/replay.h"
#include "export/export.h"

struct sonde_slice {
    enum sonde_slice_kind {
        SONDE_SLICE_CALL,
        SONDE_SLICE_FRAME, /* inferred */
        SONDE_SLICE_POLLS, /* from the first to the last of a run, with all that lay between */
    } kind;
    uint32_t node;
    uint64_t polls;
};

/* A lane's times never go back. Only `survey` and `finish` may be NULL. */
struct sonde_timeline_writer {
    void *context;
    /* Sees the events of threads and teams in a pass before all else, whatever the window. */
    void (*survey)(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                   int64_t time);
    /* Before and after all else of a lane that has anything to show. */
    void (*start)(void *context, const struct sonde_lane *lane, int64_t time);
    void (*finish)(void *context, const struct sonde_lane *lane, int64_t time);

    void (*open)(void *context, const struct sonde_lane *lane, struct sonde_slice slice,
                 int64_t time);
    void (*close)(void *context, const struct sonde_lane *lane, struct sonde_slice slice,
                  int64_t time);
    /* Within the slices of the calls that begin and end a part. */
    void (*begin)(void *context, const struct sonde_lane *lane, const struct sonde_part *part,
                  int64_t time);
    void (*end)(void *context, const struct sonde_lane *lane, const struct sonde_part *part,
                int64_t time);
    /* As in the replay, but for POLLS and SAMPLE, which become slices. A FILE event comes
     * at the start of its call, whatever else lies in that. */
    void (*event)(void *context, const struct sonde_lane *lane, const struct sonde_event *event,
                  int64_t start, int64_t end);
};

struct sonde_timeline {
    struct sonde_run *run;
    struct sonde_replay *replay;
    struct sonde_team *team; /* that shares the writing, or NULL */
    struct sonde_counters *counters;
    struct sonde_devices devices;
    struct sonde_map launches; /* that were written: 1 + the call's start, by process and id */
    const struct sonde_rank_list *ranks; /* empty for all */
    int64_t from, to;
    struct sonde_replay_counts counts; /* once it has been written */
    uint64_t left_out;                 /* meetings, for whatever reason */
};

/* Fails if the run has no trace, or the options select nothing of it. */
bool sonde_timeline_open(struct sonde_timeline *timeline, const struct sonde_export_job *job,
                         struct sonde_error *error);
void sonde_timeline_close(struct sonde_timeline *timeline);

bool sonde_timeline_has_rank(const struct sonde_timeline *timeline, uint32_t rank);

static inline bool sonde_timeline_has_time(const struct sonde_timeline *timeline, int64_t time)
{
    return time >= timeline->from && time <= timeline->to;
}

/* Of a part that a writer is given: unique, and unlike a meeting's serial the same in any team. */
static inline uint64_t sonde_part_id(const struct sonde_part *part)
{
    return (uint64_t)part->begin.stream << 40 | (uintptr_t)part->mark;
}

void sonde_timeline_write(struct sonde_timeline *timeline,
                          const struct sonde_timeline_writer *writer);

/* The same in each member of the timeline's team, whose writer gets only that member's ranks. */
bool sonde_timeline_write_share(struct sonde_timeline *timeline,
                                const struct sonde_timeline_writer *writer,
                                struct sonde_error *error);

struct sonde_counter_step {
    const struct sonde_process *process;
    uint32_t counter;
    int64_t time;
    double value;
};

/* Hands out the counters' readings within the window, rank by rank, each rank's in order. */
bool sonde_timeline_readings(struct sonde_timeline *timeline,
                             void (*visit)(void *context, const struct sonde_counter_step *reading),
                             void *context, struct sonde_error *error);

struct sonde_device_slice {
    uint32_t stream; /* the record's id */
    uint32_t row;    /* 0 unless it overlaps other work of its stream */
    uint32_t node;
    uint32_t type;   /* enum sonde_work_type */
    uint64_t launch; /* the id of a LAUNCH of its process that was written, or 0 */
    uint64_t bytes;
    int64_t start, end;
};

/* One row of one stream: at least one slice, in order and without overlaps. */
struct sonde_device_track {
    const struct sonde_process *process;
    const struct sonde_device *device;
    const struct sonde_device_place *stream;
    const struct sonde_device_slice *slices;
    size_t count;
};

typedef void sonde_device_track_writer(void *context, const struct sonde_device_track *track);

/* After sonde_timeline_write. The work of one process is in memory at a time. */
void sonde_timeline_device_tracks(struct sonde_timeline *timeline, sonde_device_track_writer *write,
                                  void *context);

/* Names for viewers, in valid UTF-8. The caller frees them. */
char *sonde_slice_name(const struct sonde_run *run, struct sonde_slice slice);
char *sonde_counter_label(const struct sonde_run_counter *counter);
char *sonde_device_label(const struct sonde_device *device);
char *sonde_device_track_label(const struct sonde_device_track *track);

#endif
