/* Who sits where in each communicator. Every rank of every communicator has a seat, numbered
 * through the whole run; an intercommunicator has one group after the other. */
#ifndef SONDE_ANALYSIS_REPLAY_SEATS_H
#define SONDE_ANALYSIS_REPLAY_SEATS_H

#include "analysis/replay/replay.h"

struct sonde_seats {
    struct sonde_seat_range {
        uint32_t first;
        uint32_t count; /* 0 if its ranks cannot be made out */
    } * ranges;         /* by run-wide communicator */
    uint32_t *ranks;    /* by seat: the run-wide number, or SONDE_NO_RANK */
};

/* A communicator from one process's point of view. */
struct sonde_seating {
    uint32_t comm; /* run-wide */
    uint32_t seat;
    uint32_t first_peer;
    uint32_t peer_count; /* 0 if nothing can be matched on it */
};

void sonde_seats_open(struct sonde_seats *seats, const struct sonde_run *run);
void sonde_seats_close(struct sonde_seats *seats);

/* Indexed by the record's own ids, from 0. The caller frees it. */
struct sonde_seating *sonde_seatings_of(const struct sonde_seats *seats,
                                        const struct sonde_run *run,
                                        const struct sonde_process *process);

#endif
