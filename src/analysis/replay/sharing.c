/* What the members of a team tell each other of a replay. */
#include "analysis/replay/pass.h"

#include "analysis/store.h"
#include "analysis/warnings.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static uint32_t rank_of(const struct sonde_replay *replay, uint32_t party)
{
    return sonde_surveyed(&replay->surveys[party])->rank->number;
}

uint32_t sonde_party_owner(const struct sonde_replay *replay, uint32_t party)
{
    return replay->team ? sonde_team_owner(replay->team, rank_of(replay, party), replay->run->size)
                        : 0;
}

uint32_t sonde_supplier_count(const struct sonde_replay *replay)
{
    uint32_t size = replay->team ? replay->team->size : 1;
    uint32_t count = size > SONDE_FIRST_SUPPLIER ? size - SONDE_FIRST_SUPPLIER : 0;
    return count < SONDE_MOST_SUPPLIERS ? count : SONDE_MOST_SUPPLIERS;
}

/* Only the survey tells the leader of damage, so it reads itself what has had none. */
uint32_t sonde_party_supplier(const struct sonde_replay *replay, uint32_t party)
{
    if (!sonde_party_needs_survey(replay, party))
        return 0;
    return SONDE_FIRST_SUPPLIER +
           sonde_block_of(rank_of(replay, party), replay->run->size, sonde_supplier_count(replay));
}

bool sonde_party_is_own(const struct sonde_replay *replay, uint32_t party)
{
    return !replay->team || sonde_party_owner(replay, party) == replay->team->member;
}

/* Members name nodes by their ids, so these must mean the same in all. */
static uint64_t hash_of_tree(const struct sonde_run *run)
{
    uint64_t hash = 0;
    for (size_t id = 1; id < run->function_count; id++)
        hash = sonde_hash_bytes(hash, run->functions[id].name, strlen(run->functions[id].name));
    for (size_t id = 1; id < run->node_count; id++)
        hash = sonde_hash_add(hash, sonde_pair(run->nodes[id].parent, run->nodes[id].function));
    return hash;
}

/* Equal in members that read the same run. One that is still being written can differ. */
static uint64_t fingerprint(const struct sonde_replay *replay)
{
    const struct sonde_run *run = replay->run;
    uint64_t facts[] = {run->size, hash_of_tree(run), run->comm_count, replay->trace.stream_count,
                        replay->stored_bytes};
    uint64_t hash = 0;
    for (size_t i = 0; i < SONDE_COUNT_OF(facts); i++)
        hash = sonde_hash_add(hash, facts[i]);
    return hash;
}

static void put_survey(const struct sonde_survey *survey, struct sonde_letter *letter)
{
    sonde_letter_put(letter, survey->needs_scout);
    sonde_letter_put(letter, survey->distant.count);
    for (size_t i = 0; i < survey->distant.capacity; i++) {
        if (survey->distant.slots[i].value)
            sonde_letter_put_bytes(letter, &survey->distant.slots[i],
                                   sizeof(struct sonde_map_slot));
    }
}

static void take_survey(struct sonde_survey *survey, struct sonde_letter *letter)
{
    survey->needs_scout = sonde_letter_take(letter);
    for (uint64_t left = sonde_letter_take(letter); left; left--) {
        struct sonde_map_slot slot;
        sonde_letter_take_bytes(letter, &slot, sizeof slot);
        sonde_map_set(&survey->distant, slot.a, slot.b, slot.value);
    }
}

static bool send_surveys(const struct sonde_replay *replay, size_t first_warning,
                         struct sonde_error *error)
{
    struct sonde_letter letter = {0};
    sonde_letter_put(&letter, fingerprint(replay));
    for (uint32_t party = 0; party < replay->party_count; party++) {
        if (sonde_party_is_own(replay, party))
            put_survey(&replay->surveys[party], &letter);
    }
    sonde_letter_put_warnings(&letter, replay->run, first_warning);
    return sonde_team_send(replay->team, 0, "surveys", &letter, error);
}

static bool receive_surveys(struct sonde_replay *replay, uint32_t member, struct sonde_error *error)
{
    struct sonde_letter letter = {0};
    bool received = sonde_team_receive(replay->team, member, "surveys", &letter, error);
    if (received && sonde_letter_take(&letter) != fingerprint(replay))
        received = sonde_fail(error,
                              "%s is not the same for all the processes that read it: "
                              "while it is being recorded, or if its binaries differ between the "
                              "hosts, use one process",
                              replay->run->directory);
    for (uint32_t party = 0; received && party < replay->party_count; party++) {
        if (sonde_party_owner(replay, party) == member)
            take_survey(&replay->surveys[party], &letter);
    }
    if (received)
        sonde_letter_take_warnings(&letter, replay->run);
    free(letter.words);
    return received;
}

bool sonde_gather_surveys(struct sonde_replay *replay, size_t first_warning,
                          struct sonde_error *error)
{
    if (sonde_team_assists(replay->team))
        return send_surveys(replay, first_warning, error);
    for (uint32_t member = 1; replay->team && member < replay->team->size; member++) {
        if (!receive_surveys(replay, member, error))
            return false;
    }
    return true;
}

static void put_clocks(const struct sonde_clocks *clocks, struct sonde_letter *letter)
{
    for (uint32_t i = 0; i < clocks->count; i++) {
        const struct sonde_clock_map *map = &clocks->maps[i];
        sonde_letter_put(letter, (uint64_t)map->base_time);
        sonde_letter_put_bytes(letter, &map->ns_per_tick, sizeof map->ns_per_tick);
    }
}

static void take_clocks(struct sonde_clocks *clocks, struct sonde_letter *letter)
{
    for (uint32_t i = 0; i < clocks->count; i++) {
        struct sonde_clock_map *map = &clocks->maps[i];
        map->base_time = (int64_t)sonde_letter_take(letter);
        sonde_letter_take_bytes(letter, &map->ns_per_tick, sizeof map->ns_per_tick);
    }
}

static bool order_supplies(const struct sonde_replay *replay, uint32_t member, const char *topic,
                           struct sonde_error *error)
{
    struct sonde_letter letter = {0};
    put_clocks(&replay->clocks, &letter);
    for (uint32_t party = 0; party < replay->party_count; party++) {
        if (sonde_party_supplier(replay, party) == member)
            put_survey(&replay->surveys[party], &letter);
    }
    return sonde_team_send(replay->team, member, topic, &letter, error);
}

static bool supply(struct sonde_replay *replay, const char *topic, struct sonde_error *error)
{
    struct sonde_letter letter = {0};
    if (!sonde_team_receive(replay->team, 0, topic, &letter, error))
        return false;
    take_clocks(&replay->clocks, &letter);
    for (uint32_t party = 0; party < replay->party_count; party++) {
        if (sonde_party_supplier(replay, party) == replay->team->member)
            take_survey(&replay->surveys[party], &letter);
    }
    free(letter.words);
    return sonde_supply_pass(replay, topic, error);
}

bool sonde_arrange_supplies(struct sonde_replay *replay, const char *topic,
                            struct sonde_error *error)
{
    const struct sonde_team *team = replay->team;
    uint32_t end = SONDE_FIRST_SUPPLIER + sonde_supplier_count(replay);
    if (sonde_team_assists(team))
        return team->member < SONDE_FIRST_SUPPLIER || team->member >= end ||
               supply(replay, topic, error);
    for (uint32_t member = SONDE_FIRST_SUPPLIER; member < end; member++) {
        if (!order_supplies(replay, member, topic, error))
            return false;
        replay->supplies = topic;
    }
    return true;
}

void sonde_add_correction(struct sonde_survey *survey, struct sonde_correction correction)
{
    survey->corrections =
        sonde_grow(survey->corrections, survey->correction_count, sizeof correction);
    survey->corrections[survey->correction_count++] = correction;
}

void sonde_replay_put_times(const struct sonde_replay *replay, uint32_t member,
                            struct sonde_letter *letter)
{
    put_clocks(&replay->clocks, letter);
    for (uint32_t party = 0; party < replay->party_count; party++) {
        const struct sonde_survey *survey = &replay->surveys[party];
        if (sonde_party_owner(replay, party) != member)
            continue;
        sonde_letter_put(letter, survey->correction_count);
        sonde_letter_put_bytes(letter, survey->corrections,
                               survey->correction_count * sizeof *survey->corrections);
    }
}

void sonde_replay_take_times(struct sonde_replay *replay, struct sonde_letter *letter)
{
    take_clocks(&replay->clocks, letter);
    for (uint32_t party = 0; party < replay->party_count; party++) {
        if (!sonde_party_is_own(replay, party))
            continue;
        for (uint64_t left = sonde_letter_take(letter); left; left--) {
            struct sonde_correction correction;
            sonde_letter_take_bytes(letter, &correction, sizeof correction);
            sonde_add_correction(&replay->surveys[party], correction);
        }
    }
}
