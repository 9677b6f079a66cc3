#include "export/otf2/archive.h"

#include "base/alloc.h"

#include <stdlib.h>

/* A rank without a record still has a location, so that ranks keep their numbers in groups. */
void sonde_otf2_lay_out_locations(struct sonde_otf2 *otf2)
{
    const struct sonde_run *run = otf2->timeline.run;
    otf2->first_location = sonde_calloc((size_t)run->size + 1, sizeof *otf2->first_location);
    for (uint32_t number = 0; number < run->size; number++) {
        const struct sonde_rank *rank = sonde_run_rank(run, number);
        size_t threads = rank && rank->thread_count ? rank->thread_count : 1;
        otf2->first_location[number + 1] = otf2->first_location[number] + threads + 1;
    }
    otf2->locations = sonde_calloc(otf2->first_location[run->size], sizeof *otf2->locations);
}

void sonde_otf2_reach(struct sonde_otf2 *otf2, int64_t time)
{
    if (time < otf2->first_time)
        otf2->first_time = time;
    if (time > otf2->last_time)
        otf2->last_time = time;
}

OTF2_EvtWriter *sonde_otf2_writer(struct sonde_otf2 *otf2, uint32_t rank, uint32_t thread,
                                  int64_t time)
{
    struct sonde_otf2_location *location = &otf2->locations[otf2->first_location[rank] + thread];
    if (!location->writer)
        location->writer =
            OTF2_Archive_GetEvtWriter(otf2->archive, sonde_otf2_location_id(rank, thread));
    sonde_otf2_reach(otf2, time);
    return location->writer;
}

uint64_t sonde_otf2_close_files(OTF2_Archive *archive, OTF2_LocationRef location)
{
    uint64_t count = 0;
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, location);
    OTF2_EvtWriter_GetNumberOfEvents(writer, &count);
    OTF2_Archive_CloseEvtWriter(archive, writer);
    /* Readers expect a file of local definitions, though all of ours are global. */
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, location));
    return count;
}

void sonde_otf2_close_location(struct sonde_otf2 *otf2, uint32_t rank, uint32_t thread)
{
    struct sonde_otf2_location *location = &otf2->locations[otf2->first_location[rank] + thread];
    if (location->is_closed)
        return;
    if (!otf2->failed)
        location->event_count =
            sonde_otf2_close_files(otf2->archive, sonde_otf2_location_id(rank, thread));
    free(location->accesses);
    free(location->epoch_peers);
    free(location->io_ends);
    *location =
        (struct sonde_otf2_location){.event_count = location->event_count, .is_closed = true};
}
