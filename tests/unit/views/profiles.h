/* Adds threads, frames, calls and samples to a constructed record. */
#ifndef SONDE_TESTS_VIEWS_PROFILES_H
#define SONDE_TESTS_VIEWS_PROFILES_H

#include "../analysis/traces.h"
#include "base/compiler.h"
#include "record/format_sample.h"

static const uint64_t second = 1000000000;

static inline uint32_t add_frame(struct test_rank *rank, uint32_t parent, uint32_t module,
                                 uint64_t address)
{
    struct sonde_rec_node *node = test_rank_entry(rank, SONDE_REC_NODE, sizeof *node);
    *node = (struct sonde_rec_node){node->entry, ++rank->nodes,    parent,
                                    module,      SONDE_NODE_FRAME, address};
    return node->id;
}

static inline void *add_tally(struct test_rank *rank, int type, size_t size, uint32_t node,
                              uint64_t key)
{
    struct sonde_rec_tally *tally = test_rank_entry(rank, (enum sonde_rec_type)type, size);
    *tally = (struct sonde_rec_tally){tally->entry, rank->threads, node, 0, key};
    return tally;
}

static inline void add_call(struct test_rank *rank, uint32_t node, uint64_t seconds)
{
    struct sonde_rec_calls *calls = add_tally(rank, SONDE_REC_CALLS, sizeof *calls, node, 0);
    calls->calls = 1;
    calls->ticks = seconds * second;
}

static inline void add_samples(struct test_rank *rank, uint32_t node, uint64_t key,
                               uint64_t seconds)
{
    struct sonde_rec_samples *samples =
        add_tally(rank, SONDE_REC_SAMPLES, sizeof *samples, node, key);
    samples->count = 100 * seconds;
    samples->cpu_ns = seconds * second;
}

static inline void add_thread(struct test_rank *rank, uint32_t flags, uint64_t cpu_seconds)
{
    struct sonde_rec_thread *thread = test_rank_entry(rank, SONDE_REC_THREAD, sizeof *thread);
    struct sonde_rec_life *life =
        test_rank_entry(rank, (enum sonde_rec_type)SONDE_REC_LIFE, sizeof *life);
    life->thread = thread->id = ++rank->threads;
    life->flags = SONDE_LIFE_RUNNING | flags;
    life->cpu_ns = cpu_seconds * second;
}

static inline void add_modules(struct test_rank *rank)
{
    static const char *const paths[] = {"app", "libgomp.so.1", "libc.so.6"};
    for (uint32_t i = 0; i < SONDE_COUNT_OF(paths); i++) {
        size_t size = strlen(paths[i]) + 1;
        struct sonde_rec_module *module =
            test_rank_entry(rank, SONDE_REC_MODULE, sizeof *module + size);
        module->id = i + 1;
        memcpy(module->path, paths[i], size);
    }
}

#endif
