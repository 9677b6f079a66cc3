#include "analysis/waits/profile.h"

#include "analysis/store.h"
#include "base/alloc.h"
#include "record/format_sample.h"

#include <stdlib.h>

static struct sonde_usage *usage_at(struct sonde_wait_profile *profile, uint32_t rank,
                                    uint32_t path)
{
    size_t index = sonde_map_number(&profile->keys, rank, path) - 1;
    if (index == profile->count) {
        profile->usages = sonde_grow(profile->usages, profile->count++, sizeof *profile->usages);
        profile->usages[index] = (struct sonde_usage){.rank = rank, .path = path};
    }
    return &profile->usages[index];
}

static void add_tally(struct sonde_usage *usage, const struct sonde_tally *tally)
{
    const struct sonde_rec_samples *samples =
        sonde_tally_as(tally, (enum sonde_rec_type)SONDE_REC_SAMPLES, sizeof *samples);
    struct sonde_calls calls;
    struct sonde_completions completions;
    struct sonde_sync sync;
    if (sonde_tally_calls(tally, &calls)) {
        sonde_calls_add(&usage->calls, &calls);
    } else if (sonde_tally_completions(tally, &completions)) {
        usage->completed[completions.call_class] += completions.requests;
    } else if (sonde_tally_sync(tally, &sync)) {
        usage->sync_wait += sync.wait;
        usage->has_sync = true;
    } else if (samples && samples->tally.key == SONDE_SAMPLE_WORK) {
        usage->samples += samples->count;
        usage->sampled += (double)samples->cpu_ns / 1e9;
    }
}

static void add_rank(void *profile, const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        if (tally->node)
            add_tally(usage_at(profile, data->rank->number, data->run->nodes[tally->node].path),
                      tally);
    }
}

bool sonde_wait_profile_read(struct sonde_run *run, struct sonde_wait_profile *profile,
                             struct sonde_error *error)
{
    return sonde_run_visit(run, add_rank, profile, error);
}

void sonde_wait_profile_take(struct sonde_wait_profile *profile, const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < profile->count; i++)
        sonde_map_remove(&profile->keys, profile->usages[i].rank, profile->usages[i].path);
    profile->count = 0;
    add_rank(profile, data);
}

void sonde_wait_profile_free(struct sonde_wait_profile *profile)
{
    free(profile->usages);
    sonde_map_free(&profile->keys);
}

const struct sonde_usage *sonde_usage_of(const struct sonde_wait_profile *profile, uint32_t rank,
                                         uint32_t path)
{
    uint64_t number = sonde_map_get(&profile->keys, rank, path);
    return number ? &profile->usages[number - 1] : NULL;
}
