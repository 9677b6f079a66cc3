/* Each device of a process is a location group, with a location for each track. Their numbers
 * follow those of the ranks, and of the rank's own locations. */
#include "export/otf2/archive.h"

#include "base/alloc.h"

#include <stdlib.h>

struct sonde_otf2_track {
    OTF2_LocationRef id;
    OTF2_LocationGroupRef group;
    OTF2_StringRef name;
    uint64_t event_count;
};

static void write_slice(struct sonde_otf2 *otf2, OTF2_EvtWriter *writer,
                        const struct sonde_device_slice *slice)
{
    uint32_t function = otf2->timeline.run->nodes[slice->node].function;
    if (slice->launch)
        OTF2_AttributeList_AddUint64(otf2->attributes, SONDE_OTF2_LAUNCH, slice->launch);
    if (slice->bytes)
        OTF2_AttributeList_AddUint64(otf2->attributes, SONDE_OTF2_BYTES, slice->bytes);
    OTF2_EvtWriter_Enter(writer, otf2->attributes, (OTF2_TimeStamp)slice->start, function - 1);
    OTF2_EvtWriter_Leave(writer, NULL, (OTF2_TimeStamp)slice->end, function - 1);
    sonde_otf2_reach(otf2, slice->start);
    sonde_otf2_reach(otf2, slice->end);
}

static void write_track(void *context, const struct sonde_device_track *track)
{
    struct sonde_otf2 *otf2 = context;
    if (otf2->failed)
        return;
    uint32_t rank = track->process->rank->number;
    OTF2_LocationRef id =
        sonde_otf2_location_id(rank, sonde_otf2_thread_count(otf2, rank) + 1 + otf2->track_count);
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(otf2->archive, id);
    for (const struct sonde_device_slice *slice = track->slices;
         slice < track->slices + track->count && !otf2->failed; slice++) {
        write_slice(otf2, writer, slice);
        struct sonde_otf2_call *call =
            &otf2->calls[otf2->timeline.run->nodes[slice->node].function];
        call->paradigm = sonde_otf2_model_paradigm(track->stream->model);
        if (slice->type != SONDE_WORK_KERNEL)
            call->role = OTF2_REGION_ROLE_DATA_TRANSFER;
    }
    if (otf2->failed)
        return;
    char *label = sonde_device_track_label(track);
    uint32_t device =
        sonde_otf2_number(&otf2->devices, (uintptr_t)track->process, (uintptr_t)track->device);
    otf2->tracks = sonde_grow(otf2->tracks, otf2->track_count, sizeof *otf2->tracks);
    otf2->tracks[otf2->track_count++] = (struct sonde_otf2_track){
        id, otf2->timeline.run->size + device, sonde_otf2_string(otf2, "%s", label),
        sonde_otf2_close_files(otf2->archive, id)};
    free(label);
}

void sonde_otf2_write_devices(struct sonde_otf2 *otf2)
{
    sonde_timeline_device_tracks(&otf2->timeline, write_track, otf2);
}

void sonde_otf2_define_devices(struct sonde_otf2 *otf2, OTF2_SystemTreeNodeRef first_host)
{
    for (uint32_t i = 0; i < otf2->devices.count; i++) {
        const struct sonde_process *process = (const void *)(uintptr_t)otf2->devices.keys[i].a;
        char *label = sonde_device_label((const void *)(uintptr_t)otf2->devices.keys[i].b);
        OTF2_GlobalDefWriter_WriteLocationGroup(
            otf2->definitions, otf2->timeline.run->size + i, sonde_otf2_string(otf2, "%s", label),
            OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, first_host + process->rank->host,
            process->rank->number);
        free(label);
    }
    for (const struct sonde_otf2_track *track = otf2->tracks;
         track && track < otf2->tracks + otf2->track_count; track++)
        OTF2_GlobalDefWriter_WriteLocation(otf2->definitions, track->id, track->name,
                                           OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                           track->event_count, track->group);
}
