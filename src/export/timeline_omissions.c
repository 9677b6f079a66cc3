#include "export/timeline_omissions.h"

#include "base/alloc.h"

#include <stdlib.h>

static void add_word(struct sonde_omissions *omissions, uint64_t word)
{
    omissions->words = sonde_grow(omissions->words, omissions->word_count, sizeof word);
    omissions->words[omissions->word_count++] = word;
}

void sonde_omit(struct sonde_omissions *omissions, uint64_t ordinal)
{
    while (omissions->word_count <= ordinal / 64)
        add_word(omissions, 0);
    omissions->words[ordinal / 64] |= UINT64_C(1) << ordinal % 64;
}

static uint32_t owner_of(const struct sonde_timeline *timeline, size_t stream)
{
    const struct sonde_rank *rank =
        sonde_replay_trace(timeline->replay)->streams[stream].process->rank;
    return sonde_team_owner(timeline->team, rank->number, timeline->run->size);
}

static bool tell(const struct sonde_timeline *timeline, uint32_t member,
                 const struct sonde_omissions *omissions, struct sonde_error *error)
{
    struct sonde_letter letter = {0};
    sonde_replay_put_times(timeline->replay, member, &letter);
    for (size_t i = 0; i < sonde_replay_trace(timeline->replay)->stream_count; i++) {
        if (owner_of(timeline, i) != member)
            continue;
        sonde_letter_put(&letter, omissions[i].word_count);
        sonde_letter_put_bytes(&letter, omissions[i].words,
                               omissions[i].word_count * sizeof(uint64_t));
    }
    return sonde_team_send(timeline->team, member, "matching", &letter, error);
}

static bool learn(const struct sonde_timeline *timeline, struct sonde_omissions *omissions,
                  struct sonde_error *error)
{
    struct sonde_letter letter = {0};
    bool received = sonde_team_receive(timeline->team, 0, "matching", &letter, error);
    if (received)
        sonde_replay_take_times(timeline->replay, &letter);
    for (size_t i = 0; received && i < sonde_replay_trace(timeline->replay)->stream_count; i++) {
        if (owner_of(timeline, i) != timeline->team->member)
            continue;
        for (uint64_t left = sonde_letter_take(&letter); left; left--)
            add_word(&omissions[i], sonde_letter_take(&letter));
    }
    free(letter.words);
    return received;
}

bool sonde_share_matching(struct sonde_timeline *timeline, struct sonde_omissions *omissions,
                          struct sonde_error *error)
{
    if (sonde_team_assists(timeline->team))
        return learn(timeline, omissions, error);
    for (uint32_t member = 1; member < timeline->team->size; member++) {
        if (!tell(timeline, member, omissions, error))
            return false;
    }
    return true;
}
