/* The records of threads and teams. Each member's first record names the whole team, so a survey
 * finds the members beforehand. It keeps four bytes for each team. */
#include "export/otf2/archive.h"

#include "base/alloc.h"

#include <stdlib.h>

enum {
    LARGEST_TEAM = 1 << 14
};

/* A team from its fork until its last event. */
struct team {
    size_t ordinal;
    uint32_t size, begun, ended;
    bool joined, spoiled;
    uint64_t *streams; /* by the members' numbers */
};

struct roster {
    struct sonde_map open; /* by process and id */
    size_t forks;
};

struct sonde_otf2_teams {
    struct roster survey, writing;
    OTF2_CommRef *comms; /* by ordinal; undefined for one that is left out */
    size_t written;
};

static struct team *find_team(struct roster *roster, const struct sonde_lane *lane,
                              const struct sonde_event *event)
{
    struct team *team = sonde_map_get_pointer(&roster->open, (uintptr_t)lane->process, event->id);
    if (!team && event->type == SONDE_EVENT_TEAM_FORK) {
        team = sonde_calloc(1, sizeof *team);
        team->ordinal = roster->forks++;
        sonde_map_set_pointer(&roster->open, (uintptr_t)lane->process, event->id, team);
    }
    return team;
}

static void add_member(struct team *team, const struct sonde_lane *lane,
                       const struct sonde_event *event)
{
    if (!team->streams && event->count && event->count <= LARGEST_TEAM) {
        team->size = (uint32_t)event->count;
        team->streams = sonde_calloc(team->size, sizeof *team->streams);
    }
    if (!team->streams || (uint32_t)event->peer >= team->size) {
        team->spoiled = true;
        return;
    }
    team->streams[event->peer] = lane->stream;
    team->begun++;
}

/* Returns whether that was the team's last event. */
static bool follow(struct team *team, const struct sonde_lane *lane,
                   const struct sonde_event *event)
{
    if (event->type == SONDE_EVENT_TEAM_BEGIN)
        add_member(team, lane, event);
    team->ended += event->type == SONDE_EVENT_TEAM_END;
    team->joined |= event->type == SONDE_EVENT_TEAM_JOIN;
    return team->joined && team->size && team->begun == team->size && team->ended == team->size;
}

static void disband(struct roster *roster, uint64_t process, uint64_t id)
{
    struct team *team = sonde_map_get_pointer(&roster->open, process, id);
    sonde_map_remove(&roster->open, process, id);
    free(team->streams);
    free(team);
}

/* Like the writing pass, it sees only what is inside the window. */
void sonde_otf2_survey_teams(void *context, const struct sonde_lane *lane,
                             const struct sonde_event *event, int64_t time)
{
    struct sonde_otf2 *otf2 = context;
    if (event->type < SONDE_EVENT_TEAM_FORK || !sonde_timeline_has_time(&otf2->timeline, time))
        return;
    if (!otf2->teams)
        otf2->teams = sonde_calloc(1, sizeof *otf2->teams);
    struct sonde_otf2_teams *teams = otf2->teams;
    size_t known = teams->survey.forks;
    struct team *team = find_team(&teams->survey, lane, event);
    if (teams->survey.forks > known) {
        teams->comms = sonde_grow(teams->comms, known, sizeof *teams->comms);
        teams->comms[known] = OTF2_UNDEFINED_COMM;
    }
    if (!team || !follow(team, lane, event))
        return;
    if (!team->spoiled) {
        teams->comms[team->ordinal] =
            sonde_otf2_thread_comm(otf2, OTF2_PARADIGM_OPENMP, team->streams, team->size);
        teams->written++;
    }
    disband(&teams->survey, (uintptr_t)lane->process, event->id);
}

static void write_team_event(OTF2_EvtWriter *writer, const struct sonde_event *event,
                             OTF2_CommRef comm, uint32_t size, OTF2_TimeStamp time)
{
    if (event->type == SONDE_EVENT_TEAM_FORK)
        OTF2_EvtWriter_ThreadFork(writer, NULL, time, OTF2_PARADIGM_OPENMP,
                                  event->count ? (uint32_t)event->count : size);
    else if (event->type == SONDE_EVENT_TEAM_BEGIN)
        OTF2_EvtWriter_ThreadTeamBegin(writer, NULL, time, comm);
    else if (event->type == SONDE_EVENT_TEAM_END)
        OTF2_EvtWriter_ThreadTeamEnd(writer, NULL, time, comm);
    else
        OTF2_EvtWriter_ThreadJoin(writer, NULL, time, OTF2_PARADIGM_OPENMP);
}

static void team_event(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                       const struct sonde_event *event, OTF2_TimeStamp time)
{
    struct sonde_otf2_teams *teams = otf2->teams;
    struct team *team = find_team(&teams->writing, lane, event);
    if (!team)
        return;
    OTF2_CommRef comm = teams->comms[team->ordinal];
    if (comm != OTF2_UNDEFINED_COMM)
        write_team_event(sonde_otf2_lane(otf2, lane)->writer, event, comm,
                         otf2->groups[otf2->comms[comm].groups[0]].count, time);
    if (follow(team, lane, event))
        disband(&teams->writing, (uintptr_t)lane->process, event->id);
}

/* All the threads of the lane's process. */
static OTF2_CommRef contingent_of(struct sonde_otf2 *otf2, const struct sonde_lane *lane)
{
    const struct sonde_trace_files *trace = sonde_replay_trace(otf2->timeline.replay);
    size_t first = lane->stream;
    while (first && trace->streams[first - 1].process == lane->process)
        first--;
    uint64_t *streams = NULL;
    uint32_t count = 0;
    for (size_t i = first; i < trace->stream_count && trace->streams[i].process == lane->process;
         i++) {
        streams = sonde_grow(streams, count, sizeof *streams);
        streams[count++] = i;
    }
    OTF2_CommRef comm = sonde_otf2_thread_comm(otf2, OTF2_PARADIGM_PTHREAD, streams, count);
    free(streams);
    return comm;
}

void sonde_otf2_thread_event(struct sonde_otf2 *otf2, const struct sonde_lane *lane,
                             const struct sonde_event *event, OTF2_TimeStamp time)
{
    if (event->type >= SONDE_EVENT_TEAM_FORK) {
        team_event(otf2, lane, event, time);
        return;
    }
    if (!event->id)
        return;
    OTF2_EvtWriter *writer = sonde_otf2_lane(otf2, lane)->writer;
    OTF2_CommRef contingent = contingent_of(otf2, lane);
    if (event->type == SONDE_EVENT_THREAD_CREATE)
        OTF2_EvtWriter_ThreadCreate(writer, NULL, time, contingent, event->id);
    else if (event->type == SONDE_EVENT_THREAD_BEGIN)
        OTF2_EvtWriter_ThreadBegin(writer, NULL, time, contingent, event->id);
    else if (event->type == SONDE_EVENT_THREAD_END)
        OTF2_EvtWriter_ThreadEnd(writer, NULL, time, contingent, event->id);
    else
        OTF2_EvtWriter_ThreadWait(writer, NULL, time, contingent, event->id);
}

static void free_roster(struct roster *roster)
{
    for (size_t i = 0; i < roster->open.capacity; i++) {
        while (roster->open.slots[i].value)
            disband(roster, roster->open.slots[i].a, roster->open.slots[i].b);
    }
    sonde_map_free(&roster->open);
}

bool sonde_otf2_free_teams(struct sonde_otf2 *otf2)
{
    struct sonde_otf2_teams *teams = otf2->teams;
    if (!teams)
        return true;
    bool all = teams->written == teams->survey.forks;
    free_roster(&teams->survey);
    free_roster(&teams->writing);
    free(teams->comms);
    free(teams);
    return all;
}
