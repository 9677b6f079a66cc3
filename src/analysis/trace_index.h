/* Where each stream's events lie. Shared by trace.c, which finds out, and trace_cursor.c. */
#ifndef SONDE_ANALYSIS_TRACE_INDEX_H
#define SONDE_ANALYSIS_TRACE_INDEX_H

#include "analysis/trace.h"
#include "record/chunks.h"

struct sonde_stream_index {
    size_t file;
    uint64_t *offsets; /* of chunks 0, 1, ... */
    size_t chunk_count;
    uint64_t last_chunk_ticks; /* when the last of them begins */

    /* The buffer as the record had it. */
    uint64_t sequence, base_ticks;
    union sonde_trace_fill fill;
    uint8_t *tail; /* the shape, then the times */
    struct sonde_event polls;
    int cut_errno;
};

struct sonde_trace_index {
    struct sonde_run *run;
    struct sonde_stream_index *streams; /* beside those of struct sonde_trace_files */
    char **files;
    size_t file_count;
    uint32_t **node_maps;
    size_t node_map_count;
    struct sonde_stored_chunk chunk; /* room for the cursors to read into */
    bool met_damage;
};

#endif
