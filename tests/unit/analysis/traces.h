/* Builds a traced run directory from lists of events. A tick is a nanosecond.
 *
 *     struct test_run run = test_run_create();
 *     struct test_rank rank = test_rank_begin(&run, 0, 2, "host", 0);
 *     test_rank_comm(&rank, ...);                       // id 1 is MPI_COMM_WORLD already
 *     uint32_t send = test_rank_call(&rank, "MPI_Send", SONDE_CLASS_P2P);
 *     test_rank_stream(&rank, events, count);           // once for each thread
 *     test_rank_end(&rank, last_ticks);
 *     ... sonde_run_open(run.path, &error) ...
 *     test_run_remove(&run);
 */
#ifndef SONDE_TESTS_ANALYSIS_TRACES_H
#define SONDE_TESTS_ANALYSIS_TRACES_H

#include "base/file.h"
#include "record/chunks.h"
#include "record/event_codec.h"
#include "record/format_comm.h"
#include "record/manifest.h"
#include "record/writer.h"
#include "support/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct test_run {
    char path[64];
};

struct test_rank {
    struct sonde_writer *writer;
    struct sonde_rec_header *header;
    char trace[PATH_MAX];
    uint32_t regions, nodes, threads, comms;
};

static inline struct test_run test_run_create(void)
{
    struct test_run run = {"/tmp/sonde-test-XXXXXX"};
    assert_non_null(mkdtemp(run.path));
    assert_true(sonde_manifest_create(run.path, &(struct sonde_manifest){.command = "test"}));
    return run;
}

static inline int test_remove_one(const char *path, const struct stat *status, int kind,
                                  struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static inline void test_run_remove(const struct test_run *run)
{
    assert_int_equal(nftw(run->path, test_remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
}

/* Nobody reads beside the test, so the entry may be filled in after it is published. */
static inline void *test_rank_entry(struct test_rank *rank, enum sonde_rec_type type, size_t size)
{
    void *entry = sonde_writer_add(rank->writer, type, size, false);
    assert_non_null(entry);
    sonde_writer_publish(rank->writer);
    return entry;
}

static inline void test_rank_property(struct test_rank *rank, const char *name, const char *value)
{
    size_t size = strlen(name) + strlen(value) + 2;
    struct sonde_rec_text *entry = test_rank_entry(rank, SONDE_REC_PROPERTY, sizeof *entry + size);
    snprintf(entry->text, size, "%s%c%s", name, 0, value);
}

static inline uint32_t test_rank_comm(struct test_rank *rank, struct sonde_rec_comm comm)
{
    struct sonde_rec_comm *entry = test_rank_entry(rank, SONDE_REC_COMM, sizeof *entry);
    comm.entry = entry->entry;
    comm.id = ++rank->comms;
    *entry = comm;
    return comm.id;
}

/* The rank's clock shows 0 at `realtime_ns`. */
static inline struct test_rank test_rank_begin(const struct test_run *run, int number, int size,
                                               const char *host, uint64_t realtime_ns)
{
    struct sonde_rec_header header = {.id = (uint64_t)number + 1,
                                      .world = 1,
                                      .state = SONDE_PROCESS_RUNNING,
                                      .flags = SONDE_PROCESS_USES_MPI | SONDE_PROCESS_MPI_STARTED,
                                      .rank = number,
                                      .world_size = size,
                                      .pid = 1000 + number,
                                      .seconds_per_tick = 1e-9,
                                      .start_realtime_ns = realtime_ns};
    struct sonde_error error;
    struct test_rank rank = {.writer =
                                 sonde_writer_create(run->path, host, &header, 4 << 20, &error)};
    assert_non_null(rank.writer);
    rank.header = sonde_writer_header(rank.writer);
    assert_true(sonde_path(rank.trace, "%s/%s" SONDE_TRACE_SUFFIX, run->path, host));
    test_rank_property(&rank, "host", host);
    test_rank_property(&rank, "program", "test");
    test_rank_property(&rank, "setting.trace", "1");
    test_rank_comm(
        &rank, (struct sonde_rec_comm){.origin = SONDE_COMM_WORLD, .size = size, .rank = number});
    return rank;
}

/* The node of a new region below the node `parent`, which may be 0. */
static inline uint32_t test_rank_region(struct test_rank *rank, uint32_t parent, const char *name,
                                        enum sonde_region_kind kind, enum sonde_class call_class)
{
    struct sonde_rec_region *region =
        test_rank_entry(rank, SONDE_REC_REGION, sizeof *region + strlen(name) + 1);
    region->id = ++rank->regions;
    region->kind = kind;
    region->call_class = call_class;
    memcpy(region->name, name, strlen(name) + 1);
    struct sonde_rec_node *node = test_rank_entry(rank, SONDE_REC_NODE, sizeof *node);
    node->id = ++rank->nodes;
    node->parent = parent;
    node->kind = SONDE_NODE_REGION;
    node->ref = region->id;
    return node->id;
}

static inline uint32_t test_rank_call(struct test_rank *rank, const char *name,
                                      enum sonde_class call_class)
{
    return test_rank_region(rank, 0, name, SONDE_KIND_MPI, call_class);
}

static inline void test_flush(const struct test_rank *rank, struct sonde_rec_trace_buffer *buffer,
                              struct sonde_event_coder *coder)
{
    static struct sonde_stored_chunk chunk;
    static struct sonde_compressor compressor;
    sonde_compressors_prepare();
    sonde_chunk_pack(&chunk, rank->header->id, buffer, &compressor);
    assert_int_equal(sonde_chunk_append(rank->trace, &chunk, UINT64_MAX), 0);
    buffer->sequence++;
    buffer->base_ticks = coder->ticks;
    *coder = (struct sonde_event_coder){buffer->shape, buffer->times, coder->ticks, 0};
}

/* Adds a thread with these events. */
static inline struct sonde_rec_trace_buffer *
test_rank_stream(struct test_rank *rank, const struct sonde_event *events, size_t count)
{
    struct sonde_rec_thread *thread = test_rank_entry(rank, SONDE_REC_THREAD, sizeof *thread);
    struct sonde_rec_trace_buffer *buffer =
        test_rank_entry(rank, SONDE_REC_TRACE_BUFFER, sizeof *buffer);
    buffer->thread = thread->id = ++rank->threads;
    thread->threads = 1;
    struct sonde_event_coder coder = {buffer->shape, buffer->times, 0, 0};
    for (size_t i = 0; i < count; i++) {
        if (buffer->fill.shape > SONDE_SHAPE_BYTES - SONDE_MAX_EVENT_BYTES ||
            buffer->fill.times > SONDE_TIME_BYTES - SONDE_MAX_EVENT_BYTES)
            test_flush(rank, buffer, &coder);
        sonde_event_encode(&coder, &events[i]);
        buffer->fill.shape = (uint32_t)(coder.shape - buffer->shape);
        buffer->fill.times = (uint32_t)(coder.times - buffer->times);
    }
    return buffer;
}

/* The rank finishes in good order. Its span runs from 0 to `ticks`. */
static inline void test_rank_end(struct test_rank *rank, uint64_t ticks)
{
    rank->header->last_ticks = rank->header->span_end = ticks;
    rank->header->flags |= SONDE_PROCESS_MPI_ENDED | SONDE_PROCESS_MPI_FINALIZED;
    rank->header->state = SONDE_PROCESS_EXITED;
}

#endif
