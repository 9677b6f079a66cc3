/* The state of an export to OTF2, shared by its parts. Private to this folder.
 *
 *     archive.c        opens and closes the archive
 *     locations.c      the same for its locations
 *     names.c          gives strings and other definitions their numbers
 *     calls.c          what OTF2 calls each function
 *     events.c         regions, counters and the measurement's own events
 *     mpi.c, rma.c     communication
 *     io.c             files, handles and operations on them
 *     threads.c        threads and teams
 *     devices.c        the work of accelerators
 *     definitions.c    what the events refer to, written after them
 *     sharing.c        brings together what the members of a team have written
 *     groups.c         groups, communicators and topologies
 *
 * libotf2 reports every failure to a callback, so the results of its calls are not looked at. */
#ifndef SONDE_EXPORT_OTF2_ARCHIVE_H
#define SONDE_EXPORT_OTF2_ARCHIVE_H

#include "analysis/store.h"
#include "export/scorep_volume.h"
#include "export/timeline.h"

#include <otf2/otf2.h>

enum sonde_otf2_attribute {
    SONDE_OTF2_CALL_SITE,
    SONDE_OTF2_POLLS,
    SONDE_OTF2_LAUNCH, /* these two are defined only in a run with accelerators */
    SONDE_OTF2_BYTES,
};

enum sonde_otf2_parameter {
    SONDE_OTF2_ALLOCATED,
    SONDE_OTF2_FREED,
};

/* Keys that get the numbers 0, 1, 2 and so on as they are first used. */
struct sonde_otf2_table {
    struct sonde_map numbers;
    struct sonde_otf2_key {
        uint64_t a, b;
    } * keys;
    uint32_t count;
};

struct sonde_otf2_access {
    uint64_t id;
    OTF2_RmaWinRef window;
    uint32_t target;
};

/* What is written of I/O when the call at `node` returns. */
struct sonde_otf2_io_end {
    uint32_t node;
    OTF2_IoHandleRef handle;
    uint64_t operation; /* that completes; 0 if it is the handle that ends */
    uint64_t bytes;
};

/* Each rank has one for each of its threads, and then one for its counters. */
struct sonde_otf2_location {
    OTF2_EvtWriter *writer; /* NULL before its first event and after its last */
    uint64_t event_count;
    bool is_closed;
    struct sonde_otf2_access *accesses; /* that no synchronisation has completed */
    size_t access_count;
    uint64_t *epoch_peers; /* of the call in progress */
    size_t epoch_peer_count;
    struct sonde_event sync;           /* likewise; its type is 0 if there is none */
    uint64_t launch;                   /* likewise, or 0 */
    struct sonde_otf2_io_end *io_ends; /* of the calls in progress, the innermost last */
    size_t io_end_count;
    uint64_t io_operations;
};

struct sonde_otf2_group {
    OTF2_Paradigm paradigm;
    uint32_t count;
    uint64_t *members; /* ranks for MPI, otherwise streams */
};

struct sonde_otf2_comm {
    uint32_t comm;           /* run-wide; 0 for a group of threads */
    OTF2_GroupRef groups[2]; /* the second only of an intercommunicator */
};

struct sonde_otf2 {
    struct sonde_timeline timeline;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions; /* NULL while events are written */
    OTF2_AttributeList *attributes;
    struct sonde_error *error;
    bool failed;
    bool has_blocks;  /* of memory */
    bool lacks_teams; /* some of OpenMP's were left out */
    int64_t first_time, last_time;

    struct sonde_otf2_location *locations;
    size_t *first_location;        /* by rank, and one more */
    struct sonde_otf2_call *calls; /* by function */

    struct sonde_pool pool;
    struct sonde_otf2_table strings, polls, call_sites, windows, metrics, devices;
    const char **texts; /* by string */
    uint32_t strings_written;
    struct sonde_otf2_group *groups;
    uint32_t group_count;
    struct sonde_map group_numbers, thread_comms;
    struct sonde_otf2_comm *comms;
    uint32_t comm_count;
    uint32_t fixed_groups, fixed_comms; /* made before any event, and so alike in a whole team */
    OTF2_CommRef *mpi_comms;            /* by run-wide id; undefined where a member is not known */
    struct sonde_map created_windows;   /* those that the trace shows being made or freed */
    struct sonde_otf2_io *io;
    struct sonde_otf2_teams *teams;
    struct sonde_otf2_track *tracks;
    uint32_t track_count;
};

/* What OTF2 calls a function. */
struct sonde_otf2_call {
    const char *stem; /* of an MPI function that has records of its own, else NULL */
    enum sonde_otf2_action {
        SONDE_OTF2_NOTHING,
        SONDE_OTF2_COLLECTIVE, /* `code` is the operation */
        SONDE_OTF2_WINDOW,     /* likewise */
        SONDE_OTF2_PUT,
        SONDE_OTF2_GET,
        SONDE_OTF2_ATOMIC, /* `code` is its type */
        SONDE_OTF2_LOCK,   /* likewise */
        SONDE_OTF2_UNLOCK,
        SONDE_OTF2_FLUSH,
        SONDE_OTF2_SYNC,
        SONDE_OTF2_OPEN_EPOCH,
        SONDE_OTF2_CLOSE_EPOCH, /* `code` says whether it completes accesses */
    } action;
    uint8_t code;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    enum sonde_fanout fanout;
};

static inline OTF2_LocationRef sonde_otf2_location_id(uint32_t rank, uint32_t thread)
{
    return sonde_pair(thread, rank);
}

static inline struct sonde_otf2_location *sonde_otf2_lane(const struct sonde_otf2 *otf2,
                                                          const struct sonde_lane *lane)
{
    return &otf2->locations[otf2->first_location[lane->rank] + lane->thread];
}

static inline const struct sonde_otf2_call *sonde_otf2_call_at(const struct sonde_otf2 *otf2,
                                                               uint32_t node)
{
    return &otf2->calls[otf2->timeline.run->nodes[node].function];
}

/* The thread number of a rank's location for counters. */
static inline uint32_t sonde_otf2_thread_count(const struct sonde_otf2 *otf2, uint32_t rank)
{
    return (uint32_t)(otf2->first_location[rank + 1] - otf2->first_location[rank] - 1);
}

/* names.c */
uint32_t sonde_otf2_number(struct sonde_otf2_table *table, uint64_t a, uint64_t b);
OTF2_StringRef sonde_otf2_string(struct sonde_otf2 *otf2, const char *format, ...)
    SONDE_PRINTF(2, 3);

/* locations.c */
void sonde_otf2_lay_out_locations(struct sonde_otf2 *otf2);
void sonde_otf2_reach(struct sonde_otf2 *otf2, int64_t time);
/* Returns the number of events. */
uint64_t sonde_otf2_close_files(OTF2_Archive *archive, OTF2_LocationRef location);
/* Opens the location if need be, and notes that the trace reaches `time`. */
OTF2_EvtWriter *sonde_otf2_writer(struct sonde_otf2 *otf2, uint32_t rank, uint32_t thread,
                                  int64_t time);
void sonde_otf2_close_location(struct sonde_otf2 *otf2, uint32_t rank, uint32_t thread);

/* calls.c. The result is indexed by the run's functions; the caller frees it. */
struct sonde_otf2_call *sonde_otf2_calls_of(const struct sonde_run *run);
OTF2_Paradigm sonde_otf2_model_paradigm(unsigned model);

/* devices.c */
void sonde_otf2_write_devices(struct sonde_otf2 *otf2);
void sonde_otf2_define_devices(struct sonde_otf2 *otf2, OTF2_SystemTreeNodeRef first_host);

/* events.c */
bool sonde_otf2_write_events(struct sonde_otf2 *otf2);

/* io.c */
bool sonde_otf2_open_io(struct sonde_otf2 *otf2);
void sonde_otf2_io_event(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                         const struct sonde_event *event, OTF2_TimeStamp time);
void sonde_otf2_io_return(struct sonde_otf2_location *location, uint32_t node, OTF2_TimeStamp time);
void sonde_otf2_define_io(struct sonde_otf2 *otf2, OTF2_SystemTreeNodeRef machine);
void sonde_otf2_put_handles(const struct sonde_otf2_io *io, struct sonde_letter *letter);
/* Returns their count. They get the numbers from `first` on. */
uint32_t sonde_otf2_take_handles(struct sonde_otf2_io *io, struct sonde_letter *letter,
                                 uint32_t *first);
void sonde_otf2_free_io(struct sonde_otf2_io *io);

/* mpi.c and rma.c */
void sonde_otf2_mpi_begin(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                          const struct sonde_part *part, OTF2_TimeStamp time);
void sonde_otf2_mpi_end(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                        const struct sonde_part *part, OTF2_TimeStamp time);
void sonde_otf2_rma_begin(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                          const struct sonde_part *part, OTF2_TimeStamp time);
void sonde_otf2_rma_end(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                        const struct sonde_part *part, OTF2_TimeStamp time);
/* OpenSHMEM's collectives are one-sided ones, on the window of their group of PEs. */
void sonde_otf2_rma_end_collective(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                                   const struct sonde_part *part, uint32_t root,
                                   struct sonde_volume volume, OTF2_TimeStamp time);
/* The call at `node` had an RMA_SYNC event, and is about to return. */
void sonde_otf2_rma_synchronise(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                                uint32_t node, OTF2_TimeStamp time);

/* threads.c */
void sonde_otf2_survey_teams(void *context, const struct sonde_lane *lane,
                             const struct sonde_event *event, int64_t time);
void sonde_otf2_thread_event(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                             const struct sonde_event *event, OTF2_TimeStamp time);
/* Returns whether every team was written. */
bool sonde_otf2_free_teams(struct sonde_otf2 *otf2);

/* groups.c */
OTF2_GroupRef sonde_otf2_group(struct sonde_otf2 *otf2, OTF2_Paradigm paradigm,
                               const uint64_t *members, uint32_t count);
OTF2_CommRef sonde_otf2_thread_comm(struct sonde_otf2 *otf2, OTF2_Paradigm paradigm,
                                    const uint64_t *streams, uint32_t count);
void sonde_otf2_number_comms(struct sonde_otf2 *otf2);
void sonde_otf2_define_comms(struct sonde_otf2 *otf2);

/* sharing.c. The leader announces its directory, and takes in what the assistants hand in once they
 * have closed the archives in their own directories. The caller frees that name; NULL on failure.
 */
bool sonde_otf2_announce(struct sonde_otf2 *otf2, const char *directory);
void sonde_otf2_take_in(struct sonde_otf2 *otf2);
char *sonde_otf2_own_directory(struct sonde_otf2 *otf2);
bool sonde_otf2_hand_in(struct sonde_otf2 *otf2, const char *directory);

/* definitions.c */
void sonde_otf2_define(struct sonde_otf2 *otf2);

#endif
