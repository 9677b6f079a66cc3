#include "analysis/ucx.h"

#include "analysis/ucx_endpoints.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static const char *property_of_any(const struct sonde_run *run, const char *name)
{
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *process = run->ranks[i].process; process;
             process = process->next) {
            const char *value = sonde_process_property(process, name);
            if (value)
                return value;
        }
    }
    return NULL;
}

const char *sonde_ucx_version(const struct sonde_run *run)
{
    return property_of_any(run, SONDE_UCX_VERSION_PROPERTY);
}

bool sonde_ucx_keeps(const struct sonde_run *run, enum sonde_ucx_counter counter)
{
    const char *text = property_of_any(run, SONDE_UCX_LIMIT_PROPERTY);
    uint64_t limit = text ? strtoull(text, NULL, 10) : 0;
    return !limit || counter < limit;
}

enum sonde_ucx_counter sonde_ucx_counter_kind(const struct sonde_run_counter *counter)
{
    if (strcmp(counter->source, SONDE_UCX_SOURCE) != 0 || !counter->transport)
        return SONDE_UCX_COUNTERS;
    enum sonde_ucx_counter kind = 0;
    while (kind < SONDE_UCX_COUNTERS && strcmp(counter->name, sonde_ucx_counter_name(kind)) != 0)
        kind++;
    return kind;
}

static bool is_tcp(const char *transport)
{
    return transport && strcmp(transport, "tcp") == 0;
}

/* Sets an element for each of the run's ranks that sent or received over TCP. */
static bool find_tcp_users(struct sonde_run *run, bool *used_tcp, struct sonde_error *error)
{
    struct sonde_counters *counters = sonde_counters_read(run, error);
    if (!counters)
        return false;
    for (size_t i = 0; i < counters->total_count; i++) {
        const struct sonde_counter_total *total = &counters->totals[i];
        const struct sonde_run_counter *counter = &counters->counters[total->counter];
        if (total->rank && total->measured && total->value > 0 &&
            sonde_ucx_counter_kind(counter) != SONDE_UCX_COUNTERS && is_tcp(counter->transport))
            used_tcp[total->rank - run->ranks] = true;
    }
    sonde_counters_free(counters);
    return true;
}

/* A lane alone proves nothing, since an MPI may have shared memory of its own beside UCX. */
bool sonde_ucx_find_local_tcp(struct sonde_run *run, struct sonde_rank_list *ranks,
                              struct sonde_error *error)
{
    if (!sonde_ucx_version(run))
        return true;
    bool *used_tcp = sonde_calloc(run->rank_count, sizeof *used_tcp);
    struct sonde_ucx_endpoints endpoints = {0};
    bool read =
        find_tcp_users(run, used_tcp, error) && sonde_ucx_endpoints_read(&endpoints, run, error);
    for (size_t i = 0; read && i < endpoints.count; i++) {
        const struct sonde_ucx_group *group = &endpoints.groups[i];
        bool *is_candidate = &used_tcp[group->rank - run->ranks];
        if (*is_candidate && group->reach == SONDE_UCX_SAME_HOST &&
            (is_tcp(group->setup->transport) || is_tcp(group->setup->bulk_transport))) {
            sonde_rank_list_add(ranks, group->rank->number, group->rank->number);
            *is_candidate = false;
        }
    }
    sonde_ucx_endpoints_free(&endpoints);
    free(used_tcp);
    return read;
}

static bool warn_of_local_tcp(struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_rank_list ranks = {0};
    bool read = sonde_ucx_find_local_tcp(run, &ranks, error);
    if (ranks.count) {
        char *phrase = sonde_rank_list_phrase(&ranks);
        sonde_run_warn(run,
                       "UCX uses TCP between ranks of one host (%s), where shared memory is much "
                       "faster: check that UCX_TLS includes sm, and see --view endpoints",
                       phrase);
        free(phrase);
    }
    free(ranks.ranges);
    return read;
}

bool sonde_ucx_warn(struct sonde_run *run, struct sonde_error *error)
{
    if (!property_of_any(run, SONDE_UCX_LIMIT_PROPERTY))
        return true;
    if (sonde_ucx_version(run))
        return warn_of_local_tcp(run, error);
    sonde_run_warn(run, "the program did not use UCX, or has it linked statically, where sonde "
                        "cannot see it; Open MPI uses it with '--mca pml ucx'");
    return true;
}
