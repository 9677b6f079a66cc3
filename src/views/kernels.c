/* The view kernels: a row for each name, type of work, and kind of device or memory space. */
#include "analysis/devices.h"
#include "base/alloc.h"
#include "views/devices.h"
#include "views/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a row has beyond its sums. */
struct details {
    enum sonde_work_type type;
    enum sonde_device_model model;
    const char *device, *space;
    const char *unique_id; /* NULL unless all of the row's work has the same */
    uint64_t bytes, untimed, peak_bytes;
    struct sonde_geometry geometry;
    bool geometry_varies;
};

struct listing {
    struct sonde_devices devices;
    struct sonde_map sorts;   /* numbers for the models, devices' names and spaces' names */
    struct sonde_map details; /* by key and part */
    struct sonde_pool pool;
};

/* Zeroed at first. */
static struct details *details_of(struct listing *listing, const struct sonde_total *row)
{
    uint64_t key = sonde_pair((uint32_t)row->a, (uint32_t)row->b);
    uint64_t part = sonde_pair(row->rank, row->thread);
    struct details *details = sonde_map_get_pointer(&listing->details, key, part);
    if (!details) {
        details = sonde_pool_alloc(&listing->pool, 1, sizeof *details);
        sonde_map_set_pointer(&listing->details, key, part, details);
    }
    return details;
}

static void merge(struct details *into, const struct details *more)
{
    if (into->unique_id != more->unique_id)
        into->unique_id = NULL;
    into->bytes += more->bytes;
    into->untimed += more->untimed;
    into->peak_bytes = more->peak_bytes > into->peak_bytes ? more->peak_bytes : into->peak_bytes;
    into->geometry_varies |= more->geometry_varies ||
                             memcmp(&into->geometry, &more->geometry, sizeof more->geometry) != 0;
}

static void take(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    struct listing *listing = totals->context;
    struct sonde_device_work work;
    const struct sonde_process_devices *own = sonde_devices_of(&listing->devices, tally->process);
    if (!own || !sonde_tally_device_work(tally, &work))
        return;
    const struct sonde_device_place *place =
        work.type == SONDE_WORK_ALLOCATION ? &own->spaces[work.place] : &own->streams[work.place];
    const struct sonde_device *device = &own->devices[place->device];
    struct details details = {
        work.type,  place->model, device->name,      place->name,   device->unique_id,
        work.bytes, work.untimed, place->peak_bytes, work.geometry, work.geometry_varies};
    uint32_t where =
        sonde_map_number(&listing->sorts, (uintptr_t)device->name, (uintptr_t)place->name);
    uint32_t sort = sonde_map_number(&listing->sorts, sonde_pair(place->model, work.type), where);
    work.sum.bytes_sent = work.bytes; /* orders rows without a time */
    const struct sonde_total *row = sonde_totals_add(
        totals, &work.at, totals->request->run->nodes[tally->node].function, sort, &work.sum);
    struct details *known = details_of(listing, row);
    if (known->type)
        merge(known, &details);
    else
        *known = details;
}

static void add_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column first[] = {{"name", "work", SONDE_CODE, false},
                                                {"kind", NULL, SONDE_TEXT, false},
                                                {"direction", NULL, SONDE_TEXT, false},
                                                {"calls", "count", SONDE_COUNT, false},
                                                {"time_s", "time", SONDE_SECONDS, false},
                                                {"bytes", "bytes", SONDE_BYTES, false},
                                                {"grid", "grid", SONDE_TEXT, true},
                                                {"block", "block", SONDE_TEXT, true},
                                                {"space", "space", SONDE_TEXT, true},
                                                {"space_peak_bytes", "its peak", SONDE_BYTES, true},
                                                {"min_s", "min", SONDE_SECONDS, true},
                                                {"max_s", "max", SONDE_SECONDS, true}};
    static const struct sonde_column last[] = {{"untimed", NULL, SONDE_COUNT, false},
                                               {"model", "model", SONDE_TEXT, true},
                                               {"device", "device", SONDE_TEXT, true},
                                               {"device_id", NULL, SONDE_TEXT, false}};
    sonde_part_columns(request, table);
    sonde_table_columns(table, first, SONDE_COUNT_OF(first));
    sonde_spread_columns(request, table);
    sonde_table_columns(table, last, SONDE_COUNT_OF(last));
}

static void put_type(struct sonde_table *table, enum sonde_work_type type)
{
    static const char *const kinds[SONDE_WORK_TYPES] = {[SONDE_WORK_KERNEL] = "kernel",
                                                        [SONDE_WORK_FILL] = "fill",
                                                        [SONDE_WORK_ALLOCATION] = "allocation"};
    static const char *const directions[SONDE_WORK_TYPES] = {[SONDE_WORK_TO_DEVICE] = "to_device",
                                                             [SONDE_WORK_TO_HOST] = "to_host",
                                                             [SONDE_WORK_ON_DEVICE] = "on_device",
                                                             [SONDE_WORK_TO_PEER] = "to_peer",
                                                             [SONDE_WORK_ON_HOST] = "on_host"};
    sonde_put_text(table, sonde_work_is_transfer(type) ? "transfer" : kinds[type]);
    sonde_put_text(table, directions[type]);
}

static void put_sizes(struct sonde_table *table, const uint32_t sizes[3], bool varies)
{
    char *text = sonde_format("%ux%ux%u", sizes[0], sizes[1], sizes[2]);
    sonde_put_text(table, varies ? "varies" : sizes[0] ? text : NULL);
    free(text);
}

static void put_row(const struct sonde_totals *totals, struct sonde_table *table,
                    const struct sonde_total *row)
{
    const struct details *details = details_of(totals->context, row);
    const struct sonde_calls *sum = &row->sum;
    bool is_allocation = details->type == SONDE_WORK_ALLOCATION;
    sonde_put_part(totals->request, table, row);
    sonde_put_text(table, sonde_node_function(table->run, row->node)->name);
    put_type(table, details->type);
    sonde_put_integer(table, sum->calls);
    sonde_put_real(table, sum->timed ? sum->time : NAN);
    sonde_put_integer(table, details->bytes)->set = details->bytes || is_allocation;
    put_sizes(table, details->geometry.grid, details->geometry_varies);
    put_sizes(table, details->geometry.block, details->geometry_varies);
    sonde_put_text(table, details->space);
    sonde_put_integer(table, details->peak_bytes)->set = details->space;
    sonde_put_real(table, sum->timed ? sum->min : NAN);
    sonde_put_real(table, sum->timed ? sum->max : NAN);
    sonde_put_spread(totals, table, row);
    sonde_put_integer(table, details->untimed)->set = !is_allocation;
    sonde_put_text(table, sonde_device_model_name(details->model));
    sonde_put_text(table, details->device);
    sonde_put_text(table, details->unique_id);
}

bool sonde_build_kernels(const struct sonde_request *request, struct sonde_table *table,
                         struct sonde_error *error)
{
    struct listing listing = {0};
    struct sonde_totals totals = {
        .request = request, .type = SONDE_REC_DEVICE_WORK, .take = take, .context = &listing};
    bool read = sonde_devices_read(request->run, &listing.devices, error) &&
                sonde_totals_collect(&totals, error);
    add_columns(request, table);
    for (size_t i = 0; i < totals.count; i++)
        put_row(&totals, table, &totals.rows[i]);
    if (!request->by && totals.rank_count > 1)
        table->note = "Times are sums over ranks.";
    free(totals.rows);
    sonde_devices_free(&listing.devices);
    sonde_map_free(&listing.sorts);
    sonde_map_free(&listing.details);
    sonde_pool_free(&listing.pool);
    return read;
}
