#include "analysis/ucx_endpoints.h"

#include "analysis/tallies.h"
#include "base/alloc.h"
#include "record/format_ucx.h"
#include "record/reader.h"

#include <stdlib.h>
#include <string.h>

/* One entry of the rank being visited. */
struct link {
    const struct sonde_rank *peer;
    const struct sonde_ucx_setup *setup;
    uint64_t count;
};

struct reader {
    struct sonde_run *run;
    struct sonde_ucx_endpoints *endpoints;
    struct sonde_map rank_by_worker;
    struct sonde_map setup_by_text, setup_by_content;
    struct link *links;
    size_t link_count;
};

/* The next entry of this type after `entry`, or the first if that is NULL. It has `size` bytes. */
static const void *next_entry(struct sonde_run *run, const struct sonde_process *process,
                              const struct sonde_rec_entry *entry, enum sonde_rec_type type,
                              size_t size)
{
    struct sonde_record record = {.header = process->copy};
    while ((entry = sonde_record_next(&record, entry))) {
        if (entry->type == type && sonde_entry_size(entry) >= size)
            break;
        if (entry->type == type)
            sonde_run_warn(run, "a damaged entry about UCX's endpoints was left out");
    }
    return entry;
}

static void take_workers(void *context, const struct sonde_rank_data *data)
{
    struct reader *reader = context;
    for (const struct sonde_process *process = data->rank->process; process;
         process = process->next) {
        const struct sonde_rec_ucx_worker *worker = NULL;
        while ((worker = next_entry(reader->run, process, (const void *)worker,
                                    SONDE_REC_UCX_WORKER, sizeof *worker))) {
            if (worker->uid)
                sonde_map_set_pointer(&reader->rank_by_worker, worker->uid, 0, data->rank);
        }
    }
}

static const char *lanes_text(struct sonde_pool *pool,
                              const struct sonde_ucx_description *description, bool with_roles)
{
    char *text = sonde_strdup("");
    for (size_t i = 0; i < description->lane_count; i++) {
        const struct sonde_ucx_lane *lane = &description->lanes[i];
        const char *roles = with_roles ? lane->roles : "";
        char *longer = sonde_format("%s%s%s/%s%s%s%s", text, i ? ", " : "", lane->transport,
                                    lane->device, *roles ? " (" : "", roles, *roles ? ")" : "");
        free(text);
        text = longer;
    }
    const char *kept = sonde_pool_text(pool, text);
    free(text);
    return kept;
}

static const struct sonde_ucx_setup *parse_setup(struct reader *reader, const char *text)
{
    struct sonde_pool *pool = &reader->endpoints->pool;
    struct sonde_ucx_description description;
    sonde_ucx_description_parse(&description, text);
    const char *lanes = lanes_text(pool, &description, true);
    uint64_t thresholds =
        sonde_hash_bytes(0, description.rendezvous, sizeof description.rendezvous);
    struct sonde_ucx_setup *setup =
        sonde_map_get_pointer(&reader->setup_by_content, (uintptr_t)lanes, thresholds);
    if (setup)
        return setup;

    const struct sonde_ucx_lane *small = sonde_ucx_lane_for(&description, "am");
    const struct sonde_ucx_lane *bulk = sonde_ucx_lane_for(&description, "rma_bw#0");
    setup = sonde_pool_alloc(pool, 1, sizeof *setup);
    setup->lanes = lanes;
    setup->lane_names = lanes_text(pool, &description, false);
    setup->transport = small ? sonde_pool_text(pool, small->transport) : NULL;
    setup->device = small ? sonde_pool_text(pool, small->device) : NULL;
    setup->bulk_transport = bulk ? sonde_pool_text(pool, bulk->transport) : NULL;
    memcpy(setup->rendezvous, description.rendezvous, sizeof setup->rendezvous);
    sonde_map_set_pointer(&reader->setup_by_content, (uintptr_t)lanes, thresholds, setup);
    return setup;
}

/* NULL if the text has no end. Most ranks have the same few texts. */
static const struct sonde_ucx_setup *setup_of(struct reader *reader,
                                              const struct sonde_rec_ucx_description *entry)
{
    size_t room = sonde_entry_size(&entry->entry) - sizeof *entry;
    size_t length = strnlen(entry->text, room);
    if (length == room)
        return NULL;
    uint64_t hash = sonde_hash_bytes(0, entry->text, length);
    const struct sonde_ucx_setup *setup =
        sonde_map_get_pointer(&reader->setup_by_text, hash, length);
    if (!setup) {
        setup = parse_setup(reader, entry->text);
        sonde_map_set_pointer(&reader->setup_by_text, hash, length, setup);
    }
    return setup;
}

static void take_links(struct reader *reader, const struct sonde_process *process)
{
    struct sonde_map setups = {0};
    const struct sonde_rec_ucx_description *description = NULL;
    while ((description = next_entry(reader->run, process, (const void *)description,
                                     SONDE_REC_UCX_DESCRIPTION, sizeof *description))) {
        const struct sonde_ucx_setup *setup = setup_of(reader, description);
        if (setup)
            sonde_map_set_pointer(&setups, description->id, 0, setup);
    }
    const struct sonde_rec_ucx_endpoints *entry = NULL;
    while ((entry = next_entry(reader->run, process, (const void *)entry, SONDE_REC_UCX_ENDPOINTS,
                               sizeof *entry))) {
        struct link link = {sonde_map_get_pointer(&reader->rank_by_worker, entry->peer, 0),
                            sonde_map_get_pointer(&setups, entry->description, 0), entry->count};
        if (!link.setup)
            sonde_run_warn(reader->run, "UCX's endpoints without a description were left out");
        if (link.setup && link.count) {
            reader->links = sonde_grow(reader->links, reader->link_count, sizeof link);
            reader->links[reader->link_count++] = link;
        }
    }
    sonde_map_free(&setups);
}

static enum sonde_ucx_reach reach_of(const struct sonde_rank *rank, const struct sonde_rank *peer)
{
    if (!peer)
        return SONDE_UCX_UNKNOWN_PEER;
    if (peer == rank)
        return SONDE_UCX_SAME_RANK;
    return peer->host == rank->host ? SONDE_UCX_SAME_HOST : SONDE_UCX_OTHER_HOST;
}

/* The rank's groups start at `first`. Its links come by rising peer. */
static void add_link(struct sonde_ucx_endpoints *endpoints, size_t first,
                     const struct sonde_rank *rank, const struct link *link)
{
    enum sonde_ucx_reach reach = reach_of(rank, link->peer);
    size_t i = first;
    while (i < endpoints->count &&
           (endpoints->groups[i].reach != reach || endpoints->groups[i].setup != link->setup))
        i++;
    if (i == endpoints->count) {
        endpoints->groups = sonde_grow(endpoints->groups, i, sizeof *endpoints->groups);
        endpoints->groups[endpoints->count++] =
            (struct sonde_ucx_group){.rank = rank, .reach = reach, .setup = link->setup};
    }
    struct sonde_ucx_group *group = &endpoints->groups[i];
    struct sonde_rank_list *peers = &group->peers;
    group->count += link->count;
    if (link->peer && (!peers->count || peers->ranges[peers->count - 1].last < link->peer->number))
        sonde_rank_list_add(peers, link->peer->number, link->peer->number);
}

static int by_peer(const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;
    return SONDE_COMPARE((uintptr_t)a->peer, (uintptr_t)b->peer);
}

static void take_endpoints(void *context, const struct sonde_rank_data *data)
{
    struct reader *reader = context;
    reader->links = NULL;
    reader->link_count = 0;
    for (const struct sonde_process *process = data->rank->process; process;
         process = process->next)
        take_links(reader, process);
    if (!reader->links)
        return;
    qsort(reader->links, reader->link_count, sizeof *reader->links, by_peer);
    size_t first = reader->endpoints->count;
    for (size_t i = 0; i < reader->link_count; i++)
        add_link(reader->endpoints, first, data->rank, &reader->links[i]);
    free(reader->links);
}

static int by_rank(const void *left, const void *right)
{
    const struct sonde_ucx_group *a = left;
    const struct sonde_ucx_group *b = right;
    int order = SONDE_COMPARE(a->rank->number, b->rank->number);
    order = order ? order : SONDE_COMPARE(a->reach, b->reach);
    order = order ? order : strcmp(a->setup->lanes, b->setup->lanes);
    return order ? order
                 : memcmp(a->setup->rendezvous, b->setup->rendezvous, sizeof a->setup->rendezvous);
}

bool sonde_ucx_endpoints_read(struct sonde_ucx_endpoints *endpoints, struct sonde_run *run,
                              struct sonde_error *error)
{
    if (!sonde_run_has(run, SONDE_REC_UCX_WORKER) &&
        !sonde_run_has(run, SONDE_REC_UCX_DESCRIPTION) &&
        !sonde_run_has(run, SONDE_REC_UCX_ENDPOINTS))
        return true;
    struct reader reader = {.run = run, .endpoints = endpoints};
    bool read = sonde_run_visit(run, take_workers, &reader, error) &&
                sonde_run_visit(run, take_endpoints, &reader, error);
    if (endpoints->groups)
        qsort(endpoints->groups, endpoints->count, sizeof *endpoints->groups, by_rank);
    sonde_map_free(&reader.rank_by_worker);
    sonde_map_free(&reader.setup_by_text);
    sonde_map_free(&reader.setup_by_content);
    return read;
}

void sonde_ucx_endpoints_free(struct sonde_ucx_endpoints *endpoints)
{
    for (size_t i = 0; i < endpoints->count; i++)
        free(endpoints->groups[i].peers.ranges);
    free(endpoints->groups);
    sonde_pool_free(&endpoints->pool);
    *endpoints = (struct sonde_ucx_endpoints){0};
}
