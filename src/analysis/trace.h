/* Reads the trace of a run: one stream of events for each thread slot. Memory is a few hundred KiB
 * for each open cursor, whatever the trace's length. */
#ifndef SONDE_ANALYSIS_TRACE_H
#define SONDE_ANALYSIS_TRACE_H

#include "analysis/run.h"
#include "record/events.h"

struct sonde_stream {
    const struct sonde_process *process; /* has the clock and the communicators */
    uint32_t thread;                     /* within the rank, from 0 */
    const uint32_t *nodes;               /* as in struct sonde_id_map */
    size_t node_count;
    uint64_t stored_bytes; /* for showing progress */
    uint64_t cut_ticks;    /* not 0 if it ends early: when, or for damage no later than that */
};

struct sonde_trace_files {
    struct sonde_stream *streams;    /* by rank, then thread */
    size_t stream_count;             /* 0 if the run has no trace */
    struct sonde_trace_index *index; /* private */
};

/* Damage, and a trace that was cut short, become warnings of the run. Release with
 * sonde_trace_close. */
bool sonde_trace_open(struct sonde_run *run, struct sonde_trace_files *trace,
                      struct sonde_error *error);
void sonde_trace_close(struct sonde_trace_files *trace);

struct sonde_cursor;

/* Any number may be open at once, on one stream too; none keeps a descriptor. */
struct sonde_cursor *sonde_cursor_open(struct sonde_trace_files *trace, size_t stream);

/* False at the end, which damage brings forward. Every LEAVE has its ENTER, but a stream may end
 * inside calls. `node` has been checked and translated to the run-wide id; `comm` has been checked
 * and is the record's own id, or 0 if unknown. Ranks and ids have not been checked, nor has the
 * `comm` of the events after TEAM_JOIN, which is no communicator. */
bool sonde_cursor_next(struct sonde_cursor *cursor, struct sonde_event *event);

/* Whether any cursor so far has ended early, at something that it could not read. */
bool sonde_trace_met_damage(const struct sonde_trace_files *trace);

/* How much of the stream's `stored_bytes` has been read. */
uint64_t sonde_cursor_progress(const struct sonde_cursor *cursor);

void sonde_cursor_close(struct sonde_cursor *cursor);

#endif
