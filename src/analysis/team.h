/* The processes that a launcher started with one and the same command, and that share its work.
 * They use no MPI: the launcher's variables number them, and they meet in a hidden directory.
 * Member 0 leads, and alone gives the result. */
#ifndef SONDE_ANALYSIS_TEAM_H
#define SONDE_ANALYSIS_TEAM_H

#include "analysis/letter.h"
#include "base/diag.h"

struct sonde_team {
    uint32_t member, size;
    bool deserted; /* a member left without sending what this one waited for */

    char *directory; /* the rest is private */
    int lock;
    bool sees_locks;  /* of all the others, and so would notice a death */
    bool *unreadable; /* by member: something that it sent could not be read */
};

/* Meets the others in the directory `run` or, if that is read-only, in the current one. Returns
 * NULL if this process is to work alone: there is no launcher, or for some seconds nobody more has
 * come. All who came decide alike. */
struct sonde_team *sonde_team_join(const char *run, int argc, char **argv);

/* Returns when all have left. Does nothing for NULL. */
void sonde_team_leave(struct sonde_team *team);

static inline bool sonde_team_assists(const struct sonde_team *team)
{
    return team && team->member;
}

/* Divides a run's `ranks` ranks as evenly as can be. */
static inline uint32_t sonde_block_of(uint32_t rank, uint32_t ranks, uint32_t blocks)
{
    return (uint32_t)((uint64_t)rank * blocks / ranks);
}

/* Each member has a block of the run's `ranks` ranks. */
static inline uint32_t sonde_team_owner(const struct sonde_team *team, uint32_t rank,
                                        uint32_t ranks)
{
    return sonde_block_of(rank, ranks, team->size);
}

/* Does not wait, and leaves the letter empty. A topic is a word, used once between two members. */
bool sonde_team_send(const struct sonde_team *team, uint32_t to, const char *topic,
                     struct sonde_letter *letter, struct sonde_error *error);

/* Fills an empty letter. Waits for as long as the sender is there. Once something from it has been
 * unreadable, this fails at once: the sender may be waiting for an answer to that. */
bool sonde_team_receive(struct sonde_team *team, uint32_t from, const char *topic,
                        struct sonde_letter *letter, struct sonde_error *error);

/* The same for any bytes. Those received are NULL after a failure; free them with free. */
bool sonde_team_send_bytes(const struct sonde_team *team, uint32_t to, const char *topic,
                           const void *bytes, size_t size, struct sonde_error *error);
void *sonde_team_receive_bytes(struct sonde_team *team, uint32_t from, const char *topic,
                               size_t *size, struct sonde_error *error);

/* Waits until what was sent under the topic has been received. Fails if the receiver has gone. */
bool sonde_team_await_receipt(struct sonde_team *team, uint32_t to, const char *topic,
                              struct sonde_error *error);

#endif
