#include "export/mpip/profile.h"

#include "analysis/store.h"
#include "analysis/tallies.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct gathering {
    struct sonde_mpip_profile *profile;
    size_t *site_of;        /* by node: 1 + an index into the sites, or 0 */
    struct sonde_map cells; /* from a function and its bins to 1 + an index into its histogram */
};

size_t sonde_mpip_frames(const struct sonde_mpip_profile *profile, uint32_t node,
                         uint32_t frames[SONDE_MPIP_MAX_DEPTH])
{
    const struct sonde_run *run = profile->run;
    size_t count = 0;
    for (uint32_t frame = run->nodes[node].parent; frame && count < profile->options.depth;
         frame = run->nodes[frame].parent)
        frames[count++] = frame;
    return count;
}

/* Calls from one line are one site. Without lines, addresses tell sites apart. */
static uint64_t site_digest(const struct sonde_mpip_profile *profile, uint32_t node)
{
    uint32_t frames[SONDE_MPIP_MAX_DEPTH];
    size_t count = sonde_mpip_frames(profile, node, frames);
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct sonde_node *frame = &profile->run->nodes[frames[i]];
        const char *file = frame->location.file;
        digest = sonde_hash_add(digest, frame->function);
        digest = file ? sonde_hash_bytes(digest, file, strlen(file))
                      : sonde_hash_add(digest, frame->module);
        digest = sonde_hash_add(digest, file ? frame->location.line : frame->address);
    }
    return digest;
}

/* Like mpiP, leaves out the start and end of MPI, and calls made from inside other calls. */
static bool is_reported(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_function *function = sonde_node_function(run, node);
    return function->kind == SONDE_KIND_MPI && function->call_class != SONDE_CLASS_LIFECYCLE &&
           !sonde_node_is_within(run, node, SONDE_KIND_MPI);
}

static void define_sites(struct gathering *gathering)
{
    struct sonde_mpip_profile *profile = gathering->profile;
    const struct sonde_run *run = profile->run;
    struct sonde_map known = {0};
    for (uint32_t node = 1; node < run->node_count; node++) {
        if (!is_reported(run, node))
            continue;
        gathering->site_of[node] =
            sonde_map_number(&known, run->nodes[node].function, site_digest(profile, node));
        if (gathering->site_of[node] <= profile->site_count)
            continue;
        const char *name = sonde_node_function(run, node)->name;
        profile->sites = sonde_grow(profile->sites, profile->site_count, sizeof *profile->sites);
        profile->sites[profile->site_count++] = (struct sonde_mpip_site){
            .name = strncmp(name, "MPI_", 4) == 0 ? name + 4 : name, .node = node};
    }
    sonde_map_free(&known);
}

/* A NaN extreme, that of calls which were only counted, yields to any other. */
static void add_statistic(struct sonde_mpip_statistic *sum, struct sonde_mpip_statistic part)
{
    sum->min = sum->count ? fmin(sum->min, part.min) : part.min;
    sum->max = sum->count ? fmax(sum->max, part.max) : part.max;
    sum->count += part.count;
    sum->sum += part.sum;
}

/* A rank's tallies come together, so its visit is the site's last one. */
static struct sonde_mpip_visit *record(struct sonde_mpip_profile *profile,
                                       struct sonde_mpip_site *site, size_t rank,
                                       enum sonde_mpip_measure measure,
                                       struct sonde_mpip_statistic part)
{
    if (!site->visit_count || site->visits[site->visit_count - 1].rank != rank) {
        site->visits = sonde_grow(site->visits, site->visit_count, sizeof *site->visits);
        site->visits[site->visit_count++].rank = rank;
    }
    struct sonde_mpip_visit *visit = &site->visits[site->visit_count - 1];
    add_statistic(&visit->of[measure], part);
    add_statistic(&site->of[measure], part);
    profile->totals[measure] += part.sum;
    return visit;
}

static unsigned bin_of(uint64_t value)
{
    return value < 8 ? 0 : 61 - (unsigned)__builtin_clzll(value);
}

static void add_to_histogram(struct gathering *gathering, struct sonde_mpip_histogram *histogram,
                             const struct sonde_mpip_site *site,
                             const struct sonde_transfers *transfers, double value)
{
    struct sonde_mpip_cell cell = {site->name, bin_of(transfers->comm_size),
                                   bin_of(sonde_size_bin_min(transfers->size_bin)), 0};
    uint32_t function = gathering->profile->run->nodes[site->node].function;
    uint64_t bins = cell.comm_bin << 8 | cell.size_bin;
    uint64_t number = sonde_map_get(&gathering->cells, function, bins);
    if (!number) {
        histogram->cells = sonde_grow(histogram->cells, histogram->count, sizeof cell);
        histogram->cells[histogram->count++] = cell;
        number = histogram->count;
        sonde_map_set(&gathering->cells, function, bins, number);
    }
    histogram->cells[number - 1].value += value;
}

static void add_transfers(struct gathering *gathering, struct sonde_mpip_site *site, size_t rank,
                          const struct sonde_transfers *transfers)
{
    struct sonde_mpip_profile *profile = gathering->profile;
    enum sonde_class call_class = sonde_node_function(profile->run, site->node)->call_class;
    struct sonde_mpip_statistic bytes = {transfers->count, (double)transfers->size,
                                         (double)transfers->min_size, (double)transfers->max_size};
    if (call_class == SONDE_CLASS_COLLECTIVE)
        add_to_histogram(gathering, &profile->collective_time, site, transfers, transfers->time);
    if (transfers->flags & SONDE_TRANSFER_NO_DATA)
        return;
    if (call_class == SONDE_CLASS_IO || call_class == SONDE_CLASS_RMA) {
        record(profile, site, rank, call_class == SONDE_CLASS_IO ? SONDE_MPIP_IO : SONDE_MPIP_RMA,
               bytes);
        return;
    }
    if (transfers->flags & SONDE_TRANSFER_INBOUND && call_class != SONDE_CLASS_COLLECTIVE)
        return;
    if (call_class == SONDE_CLASS_P2P)
        add_to_histogram(gathering, &profile->p2p_bytes, site, transfers, bytes.sum);
    struct sonde_mpip_visit *visit = record(profile, site, rank, SONDE_MPIP_SENT, bytes);
    if (transfers->min_size >= profile->options.size_threshold)
        visit->large_sends += transfers->count;
    else if (transfers->max_size >= profile->options.size_threshold)
        profile->large_sends_unknown = true;
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct gathering *gathering = context;
    struct sonde_mpip_profile *profile = gathering->profile;
    size_t rank = (size_t)(data->rank - data->run->ranks);
    /* A call that never returned has no site, but must not pass for computation. */
    profile->mpi_times[rank] = data->rank->times.unfinished;
    profile->totals[SONDE_MPIP_TIME] += data->rank->times.unfinished;
    for (size_t i = 0; i < data->tally_count; i++) {
        const struct sonde_tally *tally = &data->tallies[i];
        if (!gathering->site_of[tally->node])
            continue;
        struct sonde_mpip_site *site = &profile->sites[gathering->site_of[tally->node] - 1];
        struct sonde_calls calls;
        struct sonde_transfers transfers;
        if (sonde_tally_calls(tally, &calls) && calls.calls) {
            record(profile, site, rank, SONDE_MPIP_TIME,
                   (struct sonde_mpip_statistic){calls.calls, calls.time,
                                                 calls.timed ? calls.min : NAN,
                                                 calls.timed ? calls.max : NAN});
            profile->mpi_times[rank] += calls.time;
        } else if (sonde_tally_transfers(tally, &transfers)) {
            add_transfers(gathering, site, rank, &transfers);
        }
    }
}

static int compare_visits(const void *left, const void *right)
{
    const struct sonde_mpip_visit *a = left;
    const struct sonde_mpip_visit *b = right;
    return SONDE_COMPARE(a->rank, b->rank);
}

static int compare_sites(const void *left, const void *right)
{
    const struct sonde_mpip_site *a = left;
    const struct sonde_mpip_site *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : SONDE_COMPARE(a->node, b->node);
}

static int compare_cells(const void *left, const void *right)
{
    const struct sonde_mpip_cell *a = left;
    const struct sonde_mpip_cell *b = right;
    if (a->value != b->value)
        return a->value < b->value ? 1 : -1;
    int order = strcmp(a->name, b->name);
    order = order ? order : (int)a->comm_bin - (int)b->comm_bin;
    return order ? order : (int)a->size_bin - (int)b->size_bin;
}

static void sort_histogram(struct sonde_mpip_histogram *histogram)
{
    if (histogram->count)
        qsort(histogram->cells, histogram->count, sizeof *histogram->cells, compare_cells);
}

/* Drops the sites where no call completed, as after a reset. */
static void number_sites(struct sonde_mpip_profile *profile)
{
    if (profile->site_count)
        qsort(profile->sites, profile->site_count, sizeof *profile->sites, compare_sites);
    size_t kept = 0;
    for (size_t i = 0; i < profile->site_count; i++) {
        struct sonde_mpip_site site = profile->sites[i];
        if (!site.visit_count)
            continue;
        qsort(site.visits, site.visit_count, sizeof *site.visits, compare_visits);
        site.id = kept + 1;
        profile->sites[kept++] = site;
    }
    profile->site_count = kept;
}

bool sonde_mpip_profile_read(struct sonde_mpip_profile *profile, struct sonde_run *run,
                             const char *option_text, struct sonde_error *error)
{
    *profile = (struct sonde_mpip_profile){.run = run, .option_text = option_text};
    sonde_mpip_options_parse(option_text, &profile->options, NULL, NULL);
    profile->mpi_times = sonde_calloc(run->rank_count, sizeof *profile->mpi_times);
    for (size_t i = 0; i < run->rank_count; i++)
        profile->app_time += run->ranks[i].times.span;

    struct gathering gathering = {profile, sonde_calloc(run->node_count, sizeof(size_t)), {0}};
    define_sites(&gathering);
    bool good = sonde_run_visit(run, add_rank, &gathering, error);
    free(gathering.site_of);
    sonde_map_free(&gathering.cells);
    number_sites(profile);
    sort_histogram(&profile->collective_time);
    sort_histogram(&profile->p2p_bytes);

    if (profile->large_sends_unknown)
        sonde_run_warn(run, "the count for mpiP's -m is left out: it needs the same -m during the "
                            "run, or a power of two");
    if (good && !profile->site_count)
        return sonde_fail(error, "%s has no MPI calls for an mpiP report", run->directory);
    return good;
}

void sonde_mpip_profile_free(struct sonde_mpip_profile *profile)
{
    for (size_t i = 0; i < profile->site_count; i++)
        free(profile->sites[i].visits);
    free(profile->sites);
    free(profile->mpi_times);
    free(profile->collective_time.cells);
    free(profile->p2p_bytes.cells);
}
