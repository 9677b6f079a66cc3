/* An export by a team. Each assistant writes the events of its ranks into an archive of its own,
 * numbering what they refer to as it goes, and moves the files into the leader's. The leader takes
 * those definitions in, and gives each such location a table from its numbers to the final ones. */
#include "export/otf2/archive.h"

#include "analysis/warnings.h"
#include "base/alloc.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From one assistant's numbers. Those that a map lacks stay as they are. */
struct renumbering {
    OTF2_IdMap *maps[OTF2_MAPPING_MAX];
};

static bool owns(const struct sonde_otf2 *otf2, uint32_t member, uint32_t rank)
{
    return sonde_team_owner(otf2->timeline.team, rank, otf2->timeline.run->size) == member;
}

static void put_table(struct sonde_letter *letter, const struct sonde_otf2_table *table)
{
    sonde_letter_put(letter, table->count);
    sonde_letter_put_bytes(letter, table->keys, table->count * sizeof *table->keys);
}

static void put_groups(const struct sonde_otf2 *otf2, struct sonde_letter *letter)
{
    sonde_letter_put(letter, otf2->group_count);
    for (uint32_t id = otf2->fixed_groups; id < otf2->group_count; id++) {
        const struct sonde_otf2_group *group = &otf2->groups[id];
        sonde_letter_put(letter, group->paradigm);
        sonde_letter_put(letter, group->count);
        sonde_letter_put_bytes(letter, group->members, group->count * sizeof *group->members);
    }
    sonde_letter_put(letter, otf2->comm_count);
    for (uint32_t id = otf2->fixed_comms; id < otf2->comm_count; id++)
        sonde_letter_put(letter, otf2->comms[id].groups[0]);
}

static void put_definitions(const struct sonde_otf2 *otf2, struct sonde_letter *letter)
{
    sonde_letter_put(letter, (uint64_t)otf2->first_time);
    sonde_letter_put(letter, (uint64_t)otf2->last_time);
    sonde_letter_put(letter, otf2->has_blocks);
    sonde_letter_put(letter, otf2->lacks_teams);
    sonde_letter_put(letter, otf2->strings.count);
    for (uint32_t id = 0; id < otf2->strings.count; id++)
        sonde_letter_put_text(letter, otf2->texts[id]);
    put_table(letter, &otf2->polls);
    put_table(letter, &otf2->call_sites);
    put_table(letter, &otf2->windows);
    for (uint32_t id = 0; id < otf2->windows.count; id++)
        sonde_letter_put(letter, sonde_map_get(&otf2->created_windows, id, 0));
    put_groups(otf2, letter);
    sonde_otf2_put_handles(otf2->io, letter);
}

static bool move_events(const char *own, OTF2_LocationRef location, struct sonde_error *error)
{
    char *events = sonde_format("%s/traces/%" PRIu64 ".evt", own, location);
    char *definitions = sonde_format("%s/traces/%" PRIu64 ".def", own, location);
    char *target = sonde_format("%s/../traces/%" PRIu64 ".evt", own, location);
    bool moved = (rename(events, target) == 0 && unlink(definitions) == 0) ||
                 sonde_fail(error, "cannot move %s: %s", events, strerror(errno));
    free(events);
    free(definitions);
    free(target);
    return moved;
}

static void remove_remains(const char *own)
{
    static const char *const names[] = {"traces.otf2", "traces.def", "traces", ""};
    for (size_t i = 0; i < SONDE_COUNT_OF(names); i++) {
        char *path = sonde_format("%s/%s", own, names[i]);
        (void)remove(path);
        free(path);
    }
}

bool sonde_otf2_hand_in(struct sonde_otf2 *otf2, const char *directory)
{
    const struct sonde_team *team = otf2->timeline.team;
    struct sonde_letter letter = {0};
    bool moved = true;
    put_definitions(otf2, &letter);
    for (uint32_t rank = 0; rank < otf2->timeline.run->size; rank++) {
        uint32_t threads = owns(otf2, team->member, rank) ? sonde_otf2_thread_count(otf2, rank) : 0;
        for (uint32_t thread = 0; moved && thread < threads; thread++) {
            sonde_letter_put(&letter,
                             otf2->locations[otf2->first_location[rank] + thread].event_count);
            moved = move_events(directory, sonde_otf2_location_id(rank, thread), otf2->error);
        }
    }
    sonde_letter_put_warnings(&letter, otf2->timeline.run, 0);
    remove_remains(directory);
    bool sent = moved && sonde_team_send(team, 0, "definitions", &letter, otf2->error);
    free(letter.words);
    return sent;
}

static void renumber(struct renumbering *numbers, OTF2_MappingType type, uint64_t from, uint64_t to)
{
    if (from == to)
        return;
    if (!numbers->maps[type])
        numbers->maps[type] = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 16);
    OTF2_IdMap_AddIdPair(numbers->maps[type], from, to);
}

static uint32_t final_number(const struct renumbering *numbers, OTF2_MappingType type, uint64_t id)
{
    if (numbers->maps[type])
        OTF2_IdMap_GetGlobalId(numbers->maps[type], id, &id);
    return (uint32_t)id;
}

/* Returns the count. The table's numbers are written with `offset` added. */
static uint64_t take_table(struct sonde_letter *letter, struct sonde_otf2_table *table,
                           struct renumbering *numbers, OTF2_MappingType type, uint64_t offset)
{
    uint64_t count = sonde_letter_take(letter);
    for (uint64_t id = 0; id < count; id++) {
        struct sonde_otf2_key key;
        sonde_letter_take_bytes(letter, &key, sizeof key);
        renumber(numbers, type, offset + id, offset + sonde_otf2_number(table, key.a, key.b));
    }
    return count;
}

static void take_groups(struct sonde_otf2 *otf2, struct sonde_letter *letter,
                        struct renumbering *numbers)
{
    for (uint64_t id = otf2->fixed_groups, end = sonde_letter_take(letter); id < end; id++) {
        OTF2_Paradigm paradigm = (OTF2_Paradigm)sonde_letter_take(letter);
        uint32_t count = (uint32_t)sonde_letter_take(letter);
        uint64_t *members = sonde_calloc(count, sizeof *members);
        sonde_letter_take_bytes(letter, members, count * sizeof *members);
        renumber(numbers, OTF2_MAPPING_GROUP, id, sonde_otf2_group(otf2, paradigm, members, count));
        free(members);
    }
    for (uint64_t id = otf2->fixed_comms, end = sonde_letter_take(letter); id < end; id++) {
        struct sonde_otf2_group group =
            otf2->groups[final_number(numbers, OTF2_MAPPING_GROUP, sonde_letter_take(letter))];
        renumber(numbers, OTF2_MAPPING_COMM, id,
                 sonde_otf2_thread_comm(otf2, group.paradigm, group.members, group.count));
    }
}

static void take_definitions(struct sonde_otf2 *otf2, struct sonde_letter *letter,
                             struct renumbering *numbers)
{
    int64_t first = (int64_t)sonde_letter_take(letter);
    int64_t last = (int64_t)sonde_letter_take(letter);
    if (first <= last) {
        sonde_otf2_reach(otf2, first);
        sonde_otf2_reach(otf2, last);
    }
    otf2->has_blocks |= sonde_letter_take(letter) != 0;
    otf2->lacks_teams |= sonde_letter_take(letter) != 0;
    for (uint64_t id = 0, count = sonde_letter_take(letter); id < count; id++)
        renumber(numbers, OTF2_MAPPING_STRING, id,
                 sonde_otf2_string(otf2, "%s", sonde_letter_take_text(letter)));
    take_table(letter, &otf2->polls, numbers, OTF2_MAPPING_REGION,
               otf2->timeline.run->function_count - 1);
    take_table(letter, &otf2->call_sites, numbers, OTF2_MAPPING_SOURCE_CODE_LOCATION, 0);
    uint64_t windows = take_table(letter, &otf2->windows, numbers, OTF2_MAPPING_RMA_WIN, 0);
    for (uint64_t id = 0; id < windows; id++) {
        if (sonde_letter_take(letter))
            sonde_map_set(&otf2->created_windows, final_number(numbers, OTF2_MAPPING_RMA_WIN, id),
                          0, 1);
    }
    take_groups(otf2, letter, numbers);
    uint32_t first_handle = 0;
    uint32_t handles = sonde_otf2_take_handles(otf2->io, letter, &first_handle);
    for (uint32_t id = 0; id < handles; id++)
        renumber(numbers, OTF2_MAPPING_IO_HANDLE, id, first_handle + id);
}

static void write_mappings(OTF2_Archive *archive, OTF2_LocationRef location,
                           const struct renumbering *numbers)
{
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(archive, location);
    for (size_t type = 0; type < SONDE_COUNT_OF(numbers->maps); type++) {
        if (numbers->maps[type])
            OTF2_DefWriter_WriteMappingTable(writer, (OTF2_MappingType)type, numbers->maps[type]);
    }
    OTF2_Archive_CloseDefWriter(archive, writer);
}

static void take_in(struct sonde_otf2 *otf2, uint32_t member, struct sonde_letter *letter)
{
    struct renumbering numbers = {0};
    take_definitions(otf2, letter, &numbers);
    for (uint32_t rank = 0; rank < otf2->timeline.run->size; rank++) {
        uint32_t threads = owns(otf2, member, rank) ? sonde_otf2_thread_count(otf2, rank) : 0;
        for (uint32_t thread = 0; !otf2->failed && thread < threads; thread++) {
            otf2->locations[otf2->first_location[rank] + thread] = (struct sonde_otf2_location){
                .event_count = sonde_letter_take(letter), .is_closed = true};
            write_mappings(otf2->archive, sonde_otf2_location_id(rank, thread), &numbers);
        }
    }
    if (!otf2->failed)
        sonde_letter_take_warnings(letter, otf2->timeline.run);
    for (size_t type = 0; type < SONDE_COUNT_OF(numbers.maps); type++) {
        if (numbers.maps[type])
            OTF2_IdMap_Free(numbers.maps[type]);
    }
}

/* Even after a failure it waits for all, which would otherwise write into a removed directory. */
void sonde_otf2_take_in(struct sonde_otf2 *otf2)
{
    struct sonde_team *team = otf2->timeline.team;
    for (uint32_t member = 1; member < team->size; member++) {
        struct sonde_letter letter = {0};
        struct sonde_error later;
        otf2->failed |= !sonde_team_receive(team, member, "definitions", &letter,
                                            otf2->failed ? &later : otf2->error);
        if (!otf2->failed)
            take_in(otf2, member, &letter);
        free(letter.words);
    }
}

bool sonde_otf2_announce(struct sonde_otf2 *otf2, const char *directory)
{
    const struct sonde_team *team = otf2->timeline.team;
    char *path = realpath(directory, NULL);
    bool sent = path || sonde_fail(otf2->error, "cannot find %s: %s", directory, strerror(errno));
    for (uint32_t member = 1; path && sent && member < team->size; member++) {
        struct sonde_letter letter = {0};
        sonde_letter_put_text(&letter, path);
        sent = sonde_team_send(team, member, "directory", &letter, otf2->error);
    }
    free(path);
    return sent;
}

char *sonde_otf2_own_directory(struct sonde_otf2 *otf2)
{
    struct sonde_team *team = otf2->timeline.team;
    struct sonde_letter letter = {0};
    char *path = NULL;
    if (sonde_team_receive(team, 0, "directory", &letter, otf2->error)) {
        const char *shared = sonde_letter_take_text(&letter);
        if (access(shared, W_OK) == 0)
            path = sonde_format("%s/part%" PRIu32, shared, team->member);
        else
            sonde_fail(otf2->error, "all processes must be able to write to %s: %s", shared,
                       strerror(errno));
    }
    free(letter.words);
    return path;
}
