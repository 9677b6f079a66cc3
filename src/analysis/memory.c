#include "analysis/memory.h"

#include "analysis/store.h"
#include "base/alloc.h"
#include "record/format_memory.h"

void sonde_allocations_add(struct sonde_allocations *sum, const struct sonde_allocations *part)
{
    sum->count += part->count;
    sum->bytes += part->bytes;
    sum->bytes_at_peak += part->bytes_at_peak;
    sum->bytes_live += part->bytes_live;
    sum->blocks_leaked += part->blocks_leaked;
    sum->bytes_leaked += part->bytes_leaked;
    sum->exited |= part->exited;
}

static const struct sonde_rec_allocations *allocations_in(const struct sonde_tally *tally)
{
    const struct sonde_rec_allocations *entry =
        sonde_tally_as(tally, SONDE_REC_ALLOCATIONS, sizeof *entry);
    return entry && (entry->allocations || entry->frees) ? entry : NULL;
}

/* The number of each process's last peak. */
static struct sonde_map find_peaks(const struct sonde_rank_data *data)
{
    struct sonde_map peaks = {0};
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_rec_allocations *entry = allocations_in(&data->tallies[i]);
        uintptr_t process = (uintptr_t)data->tallies[i].process;
        if (entry && entry->peak > sonde_map_get(&peaks, process, 0))
            sonde_map_set(&peaks, process, 0, entry->peak);
    }
    return peaks;
}

static struct sonde_allocations decode(const struct sonde_rec_allocations *entry, uint64_t peak,
                                       bool exited)
{
    uint64_t live = entry->bytes - entry->bytes_freed;
    return (struct sonde_allocations){
        .count = entry->allocations,
        .bytes = entry->bytes,
        .bytes_at_peak = entry->peak == peak ? entry->bytes_at_peak : live,
        .bytes_live = live,
        .blocks_leaked = exited ? entry->allocations - entry->frees : 0,
        .bytes_leaked = exited ? live : 0,
        .exited = exited};
}

/* A copy of a running process's record may have a free without its allocation. */
static void clamp(uint64_t *balance, uint64_t allocated)
{
    if (*balance > allocated)
        *balance = 0;
}

struct sonde_allocation_site *sonde_allocation_sites(const struct sonde_rank_data *data,
                                                     size_t *count)
{
    struct sonde_allocation_site *sites = NULL;
    struct sonde_map peaks = find_peaks(data);
    struct sonde_map numbers = {0};
    *count = 0;
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        const struct sonde_rec_allocations *entry = allocations_in(tally);
        if (!entry)
            continue;
        size_t index = sonde_map_number(&numbers, (uintptr_t)tally->process, tally->node) - 1;
        if (index >= *count)
            sites = sonde_grow(sites, (*count)++, sizeof *sites);
        struct sonde_allocations part =
            decode(entry, sonde_map_get(&peaks, (uintptr_t)tally->process, 0),
                   tally->process->header.state == SONDE_PROCESS_EXITED);
        sites[index].process = tally->process;
        sites[index].node = tally->node;
        sonde_allocations_add(&sites[index].sum, &part);
    }
    for (size_t i = 0; i < *count; i++) {
        struct sonde_allocations *sum = &sites[i].sum;
        clamp(&sum->bytes_at_peak, sum->bytes);
        clamp(&sum->bytes_live, sum->bytes);
        clamp(&sum->bytes_leaked, sum->bytes);
        clamp(&sum->blocks_leaked, sum->count);
    }
    sonde_map_free(&peaks);
    sonde_map_free(&numbers);
    return sites;
}
