#include "analysis/openmp_binding.h"

#include "analysis/rank_list.h"
#include "analysis/store.h"
#include "base/alloc.h"
#include "record/format_openmp.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD_BITS = 64
};

static uint32_t count_cpus(const uint64_t *cpus)
{
    uint32_t count = 0;
    for (size_t i = 0; i < SONDE_CPU_WORDS; i++)
        count += (uint32_t)__builtin_popcountll(cpus[i]);
    return count;
}

static bool lies_within(const uint64_t *inner, const uint64_t *outer)
{
    for (size_t i = 0; i < SONDE_CPU_WORDS; i++) {
        if (inner[i] & ~outer[i])
            return false;
    }
    return true;
}

void sonde_binding_restore(const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        const struct sonde_rec_openmp_share *share =
            sonde_tally_as(tally, SONDE_REC_OPENMP_SHARE, sizeof *share);
        if (!share || !count_cpus(share->cpus))
            continue;
        uint64_t *last = tally->process->lives[tally->entry->thread - 1].allowed_cpus;
        if (!count_cpus(last) || lies_within(share->cpus, last))
            memcpy(last, share->cpus, sizeof share->cpus);
    }
}

const uint64_t *sonde_thread_cpus(const struct sonde_rank *rank, uint32_t thread)
{
    for (const struct sonde_process *process = rank->process; process; process = process->next) {
        uint32_t index = thread - process->first_thread;
        if (index < process->thread_count && count_cpus(process->lives[index].allowed_cpus))
            return process->lives[index].allowed_cpus;
    }
    return NULL;
}

static int compare_work(const void *a, const void *b, void *work)
{
    double first = ((const double *)work)[*(const uint32_t *)a];
    double second = ((const double *)work)[*(const uint32_t *)b];
    return SONDE_COMPARE(second, first);
}

void sonde_binding_add(struct sonde_binding *binding, const struct sonde_rank *rank,
                       const struct sonde_openmp_rank *account)
{
    uint32_t *order = sonde_calloc(rank->thread_count + 1, sizeof *order);
    for (uint32_t thread = 0; thread < rank->thread_count; thread++)
        order[thread] = thread;
    qsort_r(order, rank->thread_count, sizeof *order, compare_work, account->work);
    for (uint32_t i = 0; i < account->width && i < rank->thread_count; i++) {
        const uint64_t *cpus = sonde_thread_cpus(rank, order[i]);
        if (!cpus || account->work[order[i]] < 0)
            continue;
        binding->threads = sonde_grow(binding->threads, binding->count, sizeof *binding->threads);
        binding->threads[binding->count++] = (struct sonde_bound_thread){rank, order[i], cpus};
    }
    free(order);
}

static int compare_places(const void *a, const void *b)
{
    const struct sonde_bound_thread *first = a, *second = b;
    if (first->rank->host != second->rank->host)
        return SONDE_COMPARE(first->rank->host, second->rank->host);
    if (first->rank != second->rank)
        return SONDE_COMPARE(first->rank, second->rank);
    return SONDE_COMPARE(first->thread, second->thread);
}

/* Affinities are nested or apart in practice, so each thread's own CPUs are the sets to try. */
static void find_crowd(const struct sonde_bound_thread *threads, size_t count,
                       struct sonde_crowd *worst)
{
    for (size_t i = 0; i < count; i++) {
        if (i &&
            memcmp(threads[i].cpus, threads[i - 1].cpus, SONDE_CPU_WORDS * sizeof(uint64_t)) == 0)
            continue;
        struct sonde_crowd crowd = {&threads[i], 0, count_cpus(threads[i].cpus)};
        for (size_t j = 0; j < count; j++)
            crowd.threads += lies_within(threads[j].cpus, threads[i].cpus);
        if ((uint64_t)crowd.threads * worst->cpus > (uint64_t)worst->threads * crowd.cpus)
            *worst = crowd;
    }
}

struct sonde_crowd sonde_binding_finish(struct sonde_binding *binding)
{
    struct sonde_crowd worst = {NULL, 1, 1};
    if (binding->count)
        qsort(binding->threads, binding->count, sizeof *binding->threads, compare_places);
    for (size_t first = 0, end = 0; first < binding->count; first = end) {
        uint32_t host = binding->threads[first].rank->host;
        while (end < binding->count && binding->threads[end].rank->host == host)
            end++;
        find_crowd(&binding->threads[first], end - first, &worst);
    }
    return worst;
}

char *sonde_cpus_text(const uint64_t *cpus)
{
    struct sonde_rank_list list = {0};
    for (uint32_t cpu = 0; cpu < SONDE_CPU_WORDS * WORD_BITS; cpu++) {
        if (cpus[cpu / WORD_BITS] >> cpu % WORD_BITS & 1)
            sonde_rank_list_add(&list, cpu, cpu);
    }
    char *text = sonde_rank_list_text(&list, SIZE_MAX);
    free(list.ranges);
    return text;
}
