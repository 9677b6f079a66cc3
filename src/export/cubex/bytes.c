/* A profile has a call site's bytes as one sum, and the sizes of its operations by communicator.
 * Score-P's rule is applied to the sum, with each communicator weighted by those sizes. */
#include "export/cubex/cube.h"

#include "base/alloc.h"
#include "export/scorep_volume.h"

#include <math.h>
#include <stdlib.h>

/* The collectives of one thread at one node. */
struct site {
    uint32_t node, thread;
    double sent, received; /* by sonde's rule */
    double size;
    /* What a byte counts as in Score-P, times the size, summed over the communicators. */
    double sent_as_sent, sent_as_received, received_as_received;
    uint64_t peers;
    bool peers_vary;
};

struct sites {
    struct site *list;
    size_t count;
    struct sonde_map numbers;
};

static struct site *site_of(struct sites *sites, const struct sonde_tally *tally)
{
    size_t index = sonde_map_number(&sites->numbers, tally->node, tally->thread) - 1;
    if (index == sites->count) {
        sites->list = sonde_grow(sites->list, sites->count++, sizeof *sites->list);
        sites->list[index] = (struct site){.node = tally->node, .thread = tally->thread};
    }
    return &sites->list[index];
}

static void add_transfers(struct site *site, enum sonde_fanout fanout,
                          const struct sonde_tally *tally, double size)
{
    union sonde_transfer_key key = {tally->entry->key};
    struct sonde_company company = {0, 1, false};
    if (key.comm) {
        const struct sonde_rec_comm *comm = tally->process->comms[key.comm - 1].entry;
        bool is_inter = comm->remote_size > 0;
        company =
            (struct sonde_company){comm->rank > 0 ? (uint64_t)comm->rank : 0,
                                   (uint64_t)(is_inter ? comm->remote_size : comm->size), is_inter};
    }
    struct sonde_volume out = sonde_scorep_volume(fanout, company, (struct sonde_volume){1, 0});
    struct sonde_volume in = sonde_scorep_volume(fanout, company, (struct sonde_volume){0, 1});
    site->peers_vary |= site->peers && site->peers != company.peers;
    site->peers = company.peers;
    site->size += size;
    site->sent_as_sent += size * (double)out.sent;
    site->sent_as_received += size * (double)out.received;
    site->received_as_received += size * (double)in.received;
}

static void add_pair(struct sonde_cube *cube, const struct sonde_rank *rank,
                     const struct site *site, double sent, double received)
{
    const struct sonde_function *function = sonde_node_function(cube->run, site->node);
    size_t metric = SONDE_CUBE_SENT;
    if (function->kind == SONDE_KIND_IO || function->call_class == SONDE_CLASS_IO)
        metric = SONDE_CUBE_WRITTEN;
    else if (function->call_class == SONDE_CLASS_RMA)
        metric = SONDE_CUBE_PUT;
    else if (function->kind != SONDE_KIND_MPI && function->kind != SONDE_KIND_SHMEM)
        return;
    uint32_t path = cube->run->nodes[site->node].path;
    uint32_t location = sonde_cube_location(cube, rank, site->thread);
    sonde_cube_add(cube, metric, (struct sonde_cube_cell){path, location, sent});
    sonde_cube_add(cube, metric + 1, (struct sonde_cube_cell){path, location, received});
}

static void add_site(struct sonde_cube *cube, const struct sonde_rank *rank,
                     const struct site *site)
{
    if (site->size == 0) {
        add_pair(cube, rank, site, site->sent, site->received);
        return;
    }
    double sent = site->sent / site->size;
    double received = site->received / site->size;
    const struct sonde_function *function = sonde_node_function(cube->run, site->node);
    enum sonde_fanout fanout = sonde_fanout_of(function);
    double fanned = fanout == SONDE_FANOUT_REDUCE ? received : sent;
    if (site->peers_vary && fanned != 0 && fanned != 1)
        sonde_run_warn(cube->run,
                       "Cube's bytes of %s are estimates where one call site uses communicators "
                       "of several sizes",
                       function->name);
    add_pair(cube, rank, site, round(sent * site->sent_as_sent),
             round(sent * site->sent_as_received + received * site->received_as_received));
}

void sonde_cube_add_bytes(struct sonde_cube *cube, const struct sonde_rank_data *data)
{
    struct sites sites = {0};
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        const struct sonde_function *function = sonde_node_function(cube->run, tally->node);
        struct sonde_calls calls;
        struct sonde_transfers transfers;
        if (sonde_tally_calls(tally, &calls) && (calls.bytes_sent || calls.bytes_received)) {
            struct site *site = site_of(&sites, tally);
            site->sent += (double)calls.bytes_sent;
            site->received += (double)calls.bytes_received;
        } else if (function->call_class == SONDE_CLASS_COLLECTIVE &&
                   sonde_tally_transfers(tally, &transfers) && sonde_fanout_of(function)) {
            add_transfers(site_of(&sites, tally), sonde_fanout_of(function), tally,
                          (double)transfers.size);
        }
    }
    for (size_t i = 0; i < sites.count; i++)
        add_site(cube, data->rank, &sites.list[i]);
    free(sites.list);
    sonde_map_free(&sites.numbers);
}
