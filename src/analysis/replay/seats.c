#include "analysis/replay/seats.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The run-wide rank that leads the process's own group, or -1. */
static int64_t leader_of(const struct sonde_run *run, const struct sonde_process *process,
                         const struct sonde_rec_comm *entry)
{
    return entry->leader < 0 ? -1
                             : (int64_t)run->worlds[process->rank->world].first + entry->leader;
}

/* The leader of the group that holds the communicator's lowest rank. */
static int64_t first_leader(const struct sonde_run *run, uint32_t comm)
{
    const struct sonde_process *process = sonde_run_rank(run, run->comms[comm].members[0])->process;
    for (size_t i = 0; i < process->comm_count; i++) {
        if (process->comms[i].comm == comm)
            return leader_of(run, process, process->comms[i].entry);
    }
    return -1;
}

/* 0 for the first group, 1 for the second, or -1 if the entry does not tell. */
static int side_of(const struct sonde_run *run, const struct sonde_process *process,
                   const struct sonde_local_comm *local)
{
    const struct sonde_comm *comm = &run->comms[local->comm];
    uint32_t size = (uint32_t)local->entry->size;
    uint32_t remote_size = (uint32_t)local->entry->remote_size;
    bool fits_first = size == comm->size && remote_size == comm->remote_size;
    bool fits_second = size == comm->remote_size && remote_size == comm->size;
    if (fits_first != fits_second)
        return fits_second;
    if (!fits_first)
        return -1;
    int64_t own = leader_of(run, process, local->entry);
    int64_t first = first_leader(run, local->comm);
    return own < 0 || first < 0 ? -1 : own != first;
}

static struct sonde_seating seating_in(const struct sonde_seats *seats, const struct sonde_run *run,
                                       const struct sonde_process *process,
                                       const struct sonde_local_comm *local)
{
    const struct sonde_comm *comm = &run->comms[local->comm];
    struct sonde_seat_range range = seats->ranges[local->comm];
    int32_t rank = local->entry->rank;
    int side = range.count ? side_of(run, process, local) : -1;
    /* A forked child inherits its parent's communicators, but not its seats. */
    if (side < 0 || rank < 0 || rank >= local->entry->size || process != process->rank->process)
        return (struct sonde_seating){.comm = local->comm};
    bool peers_are_second = comm->remote_size && side == 0;
    return (struct sonde_seating){.comm = local->comm,
                                  .seat = range.first + (side ? comm->size : 0) + (uint32_t)rank,
                                  .first_peer = range.first + (peers_are_second ? comm->size : 0),
                                  .peer_count = peers_are_second ? comm->remote_size : comm->size};
}

static uint32_t lay_out_ranges(struct sonde_seats *seats, const struct sonde_run *run)
{
    uint32_t total = 0;
    for (size_t id = 1; id < run->comm_count; id++) {
        const struct sonde_comm *comm = &run->comms[id];
        uint64_t count = (uint64_t)comm->size + comm->remote_size;
        if (comm->origin == SONDE_COMM_OVERFLOW || count > run->size || total + count > INT32_MAX)
            continue;
        seats->ranges[id] = (struct sonde_seat_range){total, (uint32_t)count};
        total += (uint32_t)count;
    }
    return total;
}

/* Where two ranks claim one seat, several communicators have been taken for one. */
static void take_seats(struct sonde_seats *seats, const struct sonde_run *run,
                       const struct sonde_rank *rank)
{
    for (size_t i = 0; i < rank->process->comm_count; i++) {
        struct sonde_seating seating =
            seating_in(seats, run, rank->process, &rank->process->comms[i]);
        if (!seating.peer_count)
            continue;
        if (seats->ranks[seating.seat] != SONDE_NO_RANK)
            seats->ranges[seating.comm].count = 0;
        seats->ranks[seating.seat] = rank->number;
    }
}

void sonde_seats_open(struct sonde_seats *seats, const struct sonde_run *run)
{
    seats->ranges = sonde_calloc(run->comm_count + 1, sizeof *seats->ranges);
    size_t total = lay_out_ranges(seats, run);
    seats->ranks = sonde_calloc(total + 1, sizeof *seats->ranks);
    memset(seats->ranks, 0xff, total * sizeof *seats->ranks);
    for (size_t i = 0; i < run->rank_count; i++)
        take_seats(seats, run, &run->ranks[i]);
}

void sonde_seats_close(struct sonde_seats *seats)
{
    free(seats->ranges);
    free(seats->ranks);
}

struct sonde_seating *sonde_seatings_of(const struct sonde_seats *seats,
                                        const struct sonde_run *run,
                                        const struct sonde_process *process)
{
    struct sonde_seating *seatings = sonde_calloc(process->comm_count + 1, sizeof *seatings);
    for (size_t i = 0; i < process->comm_count; i++)
        seatings[i + 1] = seating_in(seats, run, process, &process->comms[i]);
    return seatings;
}
