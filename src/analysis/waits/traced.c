/* The waits in a trace are found in two halves. The scribe takes notes of a replay, and the
 * bookkeeper follows them. One process does both by turns. In a team the leader is the scribe, and
 * another member keeps the books. */
#include "analysis/waits/follower.h"
#include "analysis/waits/letters.h"
#include "analysis/waits/results.h"
#include "analysis/waits/scribe.h"

#include <stdlib.h>

enum {
    KEEPER = 1,            /* the member */
    CACHED_WORDS = 1 << 12 /* of notes that stay in one process */
};

struct bookkeeper {
    const struct sonde_trace_files *trace;
    struct sonde_wait_profile profile;
    struct sonde_books books;
    struct sonde_follower *follower;
};

static bool start_books(struct bookkeeper *keeper, const struct sonde_replay *replay,
                        const struct sonde_wait_query *query, struct sonde_waits *waits,
                        struct sonde_error *error)
{
    *keeper = (struct bookkeeper){.trace = sonde_replay_trace(replay)};
    if (!sonde_wait_profile_read(query->run, &keeper->profile, error)) {
        sonde_wait_profile_free(&keeper->profile);
        return false;
    }
    sonde_books_open(&keeper->books, query, waits, keeper->trace);
    keeper->follower = sonde_follower_open(keeper->trace, &keeper->profile, &keeper->books);
    return true;
}

static void finish_books(struct bookkeeper *keeper)
{
    sonde_follower_close(keeper->follower);
    sonde_draw_results(&keeper->books, keeper->trace, &keeper->profile);
    sonde_books_close(&keeper->books);
    sonde_wait_profile_free(&keeper->profile);
}

static void follow(void *follower, struct sonde_parcel notes)
{
    sonde_follow_notes(follower, notes);
}

static bool work_alone(struct sonde_replay *replay, const struct sonde_wait_query *query,
                       struct sonde_waits *waits, struct sonde_error *error)
{
    struct bookkeeper keeper;
    if (!start_books(&keeper, replay, query, waits, error))
        return false;
    waits->counts = sonde_take_notes(
        replay, query->run, (struct sonde_note_taker){follow, keeper.follower, CACHED_WORDS});
    finish_books(&keeper);
    return true;
}

struct sender {
    struct sonde_relay relay;
    struct sonde_error *error;
    bool failed;
};

static void send_notes(void *context, struct sonde_parcel notes)
{
    struct sender *sender = context;
    sender->failed = sender->failed || !sonde_relay_send(&sender->relay, notes, sender->error);
}

static bool lead(struct sonde_replay *replay, const struct sonde_wait_query *query,
                 struct sonde_waits *waits, struct sonde_error *error)
{
    struct sonde_team *team = sonde_replay_team(replay);
    struct sender sender = {.relay = {team, KEEPER, "notes", 0}, .error = error};
    struct sonde_letter letter = {0};
    sonde_put_query(&letter, query);
    if (!sonde_team_send(team, KEEPER, "query", &letter, error))
        return false;
    waits->counts = sonde_take_notes(
        replay, query->run, (struct sonde_note_taker){send_notes, &sender, SONDE_PARCEL_WORDS});
    send_notes(&sender, (struct sonde_parcel){0});
    if (sender.failed || !sonde_team_receive(team, KEEPER, "waits", &letter, error))
        return false;
    sonde_take_waits(&letter, waits);
    free(letter.words);
    return true;
}

bool sonde_waits_replay(const struct sonde_wait_query *query, struct sonde_waits *waits,
                        struct sonde_error *error)
{
    struct sonde_replay *replay = sonde_replay_open(query->run, error);
    if (!replay)
        return false;
    bool found = sonde_replay_team(replay) ? lead(replay, query, waits, error)
                                           : work_alone(replay, query, waits, error);
    sonde_replay_close(replay);
    return found;
}

static bool follow_leader(const struct sonde_replay *replay, const struct sonde_wait_query *query,
                          struct sonde_waits *waits, struct sonde_error *error)
{
    struct bookkeeper keeper;
    if (!start_books(&keeper, replay, query, waits, error))
        return false;
    struct sonde_relay relay = {sonde_replay_team(replay), 0, "notes", 0};
    struct sonde_parcel notes = {0};
    bool received;
    while ((received = sonde_relay_receive(&relay, &notes, error)) && notes.count)
        sonde_follow_notes(keeper.follower, notes);
    free(notes.words);
    finish_books(&keeper);
    return received;
}

static bool keep_books(const struct sonde_replay *replay, struct sonde_run *run,
                       struct sonde_error *error)
{
    struct sonde_team *team = sonde_replay_team(replay);
    struct sonde_letter question = {0}, answer = {0};
    if (!sonde_team_receive(team, 0, "query", &question, error))
        return false;
    struct sonde_rank_list ranks = {0};
    struct sonde_wait_query query = sonde_take_query(&question, run, &ranks);
    struct sonde_waits waits = {0};
    bool kept = follow_leader(replay, &query, &waits, error);
    if (kept)
        sonde_put_waits(&answer, &waits);
    sonde_waits_free(&waits);
    free(ranks.ranges);
    free(question.words);
    return kept && sonde_team_send(team, 0, "waits", &answer, error);
}

bool sonde_waits_assist(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_replay *replay = sonde_replay_open(run, error);
    if (!replay)
        return !sonde_trace_size(run); /* then the leader estimates, alone */
    bool done = sonde_replay_team(replay)->member != KEEPER || keep_books(replay, run, error);
    sonde_replay_close(replay);
    return done;
}
