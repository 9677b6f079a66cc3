#include "analysis/waits/waits.h"

#include "analysis/store.h"
#include "base/alloc.h"

#include <stdlib.h>

uint64_t sonde_trace_size(struct sonde_run *run)
{
    struct sonde_trace_files trace = {0};
    struct sonde_error error;
    if (!sonde_trace_open(run, &trace, &error)) {
        sonde_run_warn(run, "%s", error.text);
        return 0;
    }
    uint64_t size = 0;
    bool usable = false;
    for (size_t i = 0; i < trace.stream_count; i++) {
        size += trace.streams[i].stored_bytes;
        usable |= !trace.streams[i].thread && trace.streams[i].stored_bytes;
    }
    sonde_trace_close(&trace);
    return usable ? size : 0;
}

struct sonde_wait *sonde_waits_wait(struct sonde_waits *waits, struct sonde_wait_site site)
{
    size_t index =
        sonde_map_number(&waits->wait_keys, site.pattern, sonde_pair(site.path, site.rank)) - 1;
    if (index == waits->wait_count) {
        waits->waits = sonde_grow(waits->waits, waits->wait_count++, sizeof *waits->waits);
        waits->waits[index].site = site;
    }
    return &waits->waits[index];
}

struct sonde_cause *sonde_waits_cause(struct sonde_waits *waits, struct sonde_wait_site site,
                                      uint32_t rank, struct sonde_activity activity)
{
    uint32_t link = sonde_map_number(&waits->numbers, sonde_pair(site.pattern, site.path),
                                     sonde_activity_key(activity));
    size_t index = sonde_map_number(&waits->cause_keys, link, sonde_pair(site.rank, rank)) - 1;
    if (index == waits->cause_count) {
        waits->causes = sonde_grow(waits->causes, waits->cause_count++, sizeof *waits->causes);
        waits->causes[index] = (struct sonde_cause){site, rank, activity, 0};
    }
    return &waits->causes[index];
}

struct sonde_effort *sonde_waits_effort(struct sonde_waits *waits, uint32_t rank,
                                        struct sonde_activity activity)
{
    size_t index = sonde_map_number(&waits->effort_keys, rank, sonde_activity_key(activity)) - 1;
    if (index == waits->effort_count) {
        waits->efforts = sonde_grow(waits->efforts, waits->effort_count++, sizeof *waits->efforts);
        waits->efforts[index] = (struct sonde_effort){.rank = rank, .activity = activity};
    }
    return &waits->efforts[index];
}

void sonde_waits_free(struct sonde_waits *waits)
{
    free(waits->waits);
    free(waits->causes);
    free(waits->efforts);
    sonde_map_free(&waits->wait_keys);
    sonde_map_free(&waits->cause_keys);
    sonde_map_free(&waits->effort_keys);
    sonde_map_free(&waits->numbers);
    *waits = (struct sonde_waits){0};
}
