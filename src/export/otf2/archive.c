#include "export/otf2/archive.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <sys/resource.h>

enum {
    BYTES_PER_MEMBER = 10 /* of a group, whose definition must fit into a chunk */
};

/* An archive that cannot be closed safely. Kept here, it does not look like a leak. */
static OTF2_Archive *volatile abandoned;

static OTF2_ErrorCode note_failure(void *context, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)file, (void)line, (void)format, (void)arguments;
    struct sonde_otf2 *otf2 = context;
    if (code > OTF2_SUCCESS && !otf2->failed) {
        sonde_fail(otf2->error, "cannot write the OTF2 archive: %s (in %s)",
                   OTF2_Error_GetDescription(code), function);
        otf2->failed = true;
    }
    return code;
}

/* After a failed write, libotf2 goes on using a buffer that it has freed. So nothing is flushed or
 * closed from then on. */
static OTF2_FlushType decide_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool last)
{
    (void)type, (void)location, (void)caller, (void)last;
    const struct sonde_otf2 *otf2 = context;
    return otf2->failed ? OTF2_NO_FLUSH : OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write out the first. Left to itself, it would keep
 * 128 MiB for each location. */
static void *take_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **held,
                        uint64_t size)
{
    (void)context, (void)type, (void)location;
    if (*held)
        return NULL;
    *held = sonde_calloc(1, size);
    return *held;
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **held,
                       bool last)
{
    (void)context, (void)type, (void)location, (void)last;
    free(*held);
    *held = NULL;
}

/* The library keeps a file open for each location. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void open_archive(struct sonde_otf2 *otf2, const char *directory)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = decide_flush};
    static const OTF2_MemoryCallbacks memory = {take_chunk, free_chunk};
    uint64_t definition_bytes = BYTES_PER_MEMBER * otf2->first_location[otf2->timeline.run->size];
    uint64_t chunks = 1 + definition_bytes / OTF2_CHUNK_SIZE_MIN;
    otf2->archive = OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                      chunks * OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX,
                                      OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(otf2->archive, &flushing, otf2);
    OTF2_Archive_SetMemoryCallbacks(otf2->archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(otf2->archive);
    OTF2_Archive_SetCreator(otf2->archive, "sonde " SONDE_VERSION);
    OTF2_Archive_OpenEvtFiles(otf2->archive);
    OTF2_Archive_OpenDefFiles(otf2->archive);
}

/* These tell an analyser whether it may rely on finding every event's counterpart. */
static void set_properties(struct sonde_otf2 *otf2)
{
    const struct sonde_timeline *timeline = &otf2->timeline;
    bool whole = timeline->run->complete && !timeline->ranks->count && !timeline->from &&
                 timeline->to == INT64_MAX;
    OTF2_Archive_SetBoolProperty(otf2->archive, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                 whole && !timeline->left_out, false);
    OTF2_Archive_SetBoolProperty(otf2->archive, "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
                                 whole && !otf2->lacks_teams, false);
    OTF2_Archive_SetBoolProperty(otf2->archive, "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", whole,
                                 false);
    OTF2_Archive_SetBoolProperty(otf2->archive, "OTF2::THREAD_LOCK_EVENT_COMPLETE", false, false);
}

static void close_locations(struct sonde_otf2 *otf2)
{
    const struct sonde_team *team = otf2->timeline.team;
    uint32_t size = otf2->timeline.run->size;
    for (uint32_t rank = 0; rank < size; rank++) {
        if (team && sonde_team_owner(team, rank, size) != team->member)
            continue;
        for (uint32_t thread = 0; thread < sonde_otf2_thread_count(otf2, rank); thread++)
            sonde_otf2_close_location(otf2, rank, thread);
    }
}

static void fill_archive(struct sonde_otf2 *otf2)
{
    sonde_otf2_number_comms(otf2);
    if (!sonde_otf2_open_io(otf2) || !sonde_otf2_write_events(otf2))
        otf2->failed = true;
    close_locations(otf2);
    otf2->lacks_teams |= !sonde_otf2_free_teams(otf2);
    if (otf2->failed)
        return;
    OTF2_Archive_CloseEvtFiles(otf2->archive);
    OTF2_Archive_CloseDefFiles(otf2->archive);
    if (sonde_team_assists(otf2->timeline.team))
        return;
    set_properties(otf2);
    otf2->definitions = OTF2_Archive_GetGlobalDefWriter(otf2->archive);
    sonde_otf2_define(otf2);
}

static void write_archive(struct sonde_otf2 *otf2, const char *directory)
{
    open_archive(otf2, directory);
    if (!otf2->failed)
        fill_archive(otf2);
    if (!otf2->failed)
        OTF2_Archive_Close(otf2->archive);
    else
        abandoned = otf2->archive;
}

static bool assist(struct sonde_otf2 *otf2)
{
    char *directory = sonde_otf2_own_directory(otf2);
    if (directory)
        write_archive(otf2, directory);
    bool done = directory && !otf2->failed && sonde_otf2_hand_in(otf2, directory);
    free(directory);
    return done;
}

static bool lead(struct sonde_otf2 *otf2, const char *directory)
{
    if (otf2->timeline.team && !sonde_otf2_announce(otf2, directory))
        return false;
    write_archive(otf2, directory);
    return !otf2->failed;
}

static void release(struct sonde_otf2 *otf2)
{
    struct sonde_otf2_table *tables[] = {&otf2->strings, &otf2->polls,   &otf2->call_sites,
                                         &otf2->windows, &otf2->metrics, &otf2->devices};
    for (size_t i = 0; i < SONDE_COUNT_OF(tables); i++) {
        sonde_map_free(&tables[i]->numbers);
        free(tables[i]->keys);
    }
    sonde_map_free(&otf2->group_numbers);
    sonde_map_free(&otf2->thread_comms);
    sonde_map_free(&otf2->created_windows);
    sonde_otf2_free_io(otf2->io);
    sonde_pool_free(&otf2->pool);
    free((void *)otf2->texts);
    free(otf2->groups);
    free(otf2->comms);
    free(otf2->mpi_comms);
    free(otf2->calls);
    free(otf2->tracks);
    free(otf2->locations);
    free(otf2->first_location);
    OTF2_AttributeList_Delete(otf2->attributes);
    sonde_timeline_close(&otf2->timeline);
}

bool sonde_export_otf2(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct sonde_otf2 otf2 = {.error = error, .first_time = INT64_MAX};
    if (!sonde_timeline_open(&otf2.timeline, job, error))
        return false;
    allow_many_files();
    OTF2_Error_RegisterCallback(note_failure, &otf2);
    otf2.attributes = OTF2_AttributeList_New();
    otf2.calls = sonde_otf2_calls_of(job->run);
    sonde_otf2_lay_out_locations(&otf2);
    bool assists = sonde_team_assists(otf2.timeline.team);
    /* The work of accelerators is tied to its launches as these are written, so one writes all. */
    if (otf2.timeline.devices.count)
        otf2.timeline.team = NULL;
    bool done = assists ? !otf2.timeline.team || assist(&otf2) : lead(&otf2, job->directory);
    release(&otf2);
    OTF2_Error_RegisterCallback(NULL, NULL);
    return done;
}
