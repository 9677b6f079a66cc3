/* Estimates waits from the profile: the time of a call path, less what its calls would have taken
 * had nobody been late. */
#include "analysis/profile.h"
#include "analysis/replay/roles.h"
#include "analysis/waits/profile.h"
#include "analysis/waits/traits.h"
#include "analysis/waits/waits.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where every call of a path waits, even the fastest says nothing about the network. So a transfer
 * is taken to lie between those of a fast network and a slow one. */
static const double FAST_BYTES_PER_SECOND = 10e9;
static const double SLOW_BYTES_PER_SECOND = 1e9;
static const double SLOW_LATENCY = 20e-6;

/* A guess at a cause must explain this much of what it is to explain. */
static const double CONVINCING = 0.5;

/* The requests of one rank: the calls that complete them do not know their sizes. */
struct requests {
    double bytes, completed;
    bool receives;
};

/* What calls may wait for. */
struct guess {
    bool waits;
    enum sonde_pattern pattern;
    bool of_all; /* one rank comes last each time, and does not wait */
};

/* What the name of a function says. */
struct habit {
    bool is_team_barrier;
    bool only_begins; /* requests */
    bool receives;
    struct guess as_p2p;
};

struct estimator {
    const struct sonde_wait_query *query;
    struct sonde_waits *waits;
    struct sonde_wait_profile profile; /* of one rank at a time */
    struct habit *habits;              /* by function, as are the roles */
    struct sonde_role *roles;
    const struct sonde_overview_path *paths;
    const struct sonde_rank *busiest;
    struct sonde_activity suspect; /* what that rank does more of than the others */
};

static uint32_t function_at(const struct estimator *estimator, const struct sonde_usage *usage)
{
    return estimator->query->run->paths[usage->path].function;
}

static bool only_begins(const struct sonde_function *function)
{
    const char *rest = strchr(function->name, '_');
    return rest && (rest[1] == 'I' || strstr(rest, "_init") || strstr(rest, "_Start")) &&
           !(sonde_traits(function) & SONDE_PROBES);
}

static struct guess guess_p2p(const struct sonde_function *function)
{
    static const char *const sends[] = {"send", "ssend", "rsend"};
    static const char *const receives[] = {"recv",  "mrecv", "sendrecv", "sendrecv_replace",
                                           "probe", "mprobe"};
    for (size_t i = 0; i < SONDE_COUNT_OF(sends); i++) {
        if (sonde_mpi_name_is(function->name, sends[i]))
            return (struct guess){true, SONDE_LATE_RECEIVER, false};
    }
    for (size_t i = 0; i < SONDE_COUNT_OF(receives); i++) {
        if (sonde_mpi_name_is(function->name, receives[i]))
            return (struct guess){true, SONDE_LATE_SENDER, false};
    }
    return (struct guess){0};
}

static struct habit *habits_of(const struct sonde_run *run)
{
    struct habit *habits = sonde_calloc(run->function_count + 1, sizeof *habits);
    for (size_t id = 1; id < run->function_count; id++) {
        const struct sonde_function *function = &run->functions[id];
        habits[id] =
            (struct habit){sonde_traits(function) & SONDE_IS_TEAM_BARRIER, only_begins(function),
                           strstr(function->name, "recv") != NULL, guess_p2p(function)};
    }
    return habits;
}

static struct guess guess_collective(const struct sonde_role *role, const struct sonde_usage *usage)
{
    if (role->flow == SONDE_FLOW_TO_ROOT)
        return (struct guess){true, SONDE_EARLY_REDUCE, false};
    if (role->flow != SONDE_FLOW_FROM_ROOT)
        return (struct guess){true, SONDE_WAIT_AT_COLLECTIVE, role->flow != SONDE_FLOW_OTHER};
    bool is_root = usage->calls.bytes_sent && !usage->calls.bytes_received;
    return (struct guess){true, is_root ? SONDE_LATE_RECEIVER : SONDE_LATE_BROADCAST, false};
}

static struct guess guess_window(enum sonde_window_role role)
{
    switch (role) {
    case SONDE_WINDOW_CREATE:
    case SONDE_WINDOW_FREE:
        return (struct guess){true, SONDE_WAIT_AT_WINDOW, true};
    case SONDE_WINDOW_FENCE:
        return (struct guess){true, SONDE_WAIT_AT_FENCE, true};
    case SONDE_WINDOW_START:
    case SONDE_WINDOW_COMPLETE:
        return (struct guess){true, SONDE_LATE_POST, false};
    default:
        return (struct guess){role == SONDE_WINDOW_WAIT, SONDE_LATE_COMPLETE, false};
    }
}

static struct guess guess_pattern(const struct estimator *estimator,
                                  const struct sonde_usage *usage, const struct requests *requests)
{
    const struct sonde_function *function =
        &estimator->query->run->functions[function_at(estimator, usage)];
    const struct sonde_role *role = &estimator->roles[function_at(estimator, usage)];
    const struct habit *habit = &estimator->habits[function_at(estimator, usage)];
    if (habit->is_team_barrier)
        return (struct guess){true, SONDE_WAIT_AT_TEAM_BARRIER, false};
    if (!sonde_kind_communicates(function->kind) || habit->only_begins)
        return (struct guess){0};
    if (role->window)
        return guess_window(role->window);
    if (usage->has_sync)
        return (struct guess){true, SONDE_WAIT_AT_COLLECTIVE, true};
    if (function->call_class == SONDE_CLASS_COLLECTIVE && (role->stem || usage->calls.bytes_sent))
        return guess_collective(role, usage);
    if (usage->completed[SONDE_CLASS_COLLECTIVE] > usage->completed[SONDE_CLASS_P2P])
        return (struct guess){true, SONDE_WAIT_AT_COLLECTIVE, false};
    if (usage->completed[SONDE_CLASS_P2P])
        return (struct guess){true, requests->receives ? SONDE_LATE_SENDER : SONDE_LATE_RECEIVER,
                              false};
    return habit->as_p2p;
}

static double completed_by(const struct sonde_usage *usage)
{
    return (double)(usage->completed[SONDE_CLASS_P2P] + usage->completed[SONDE_CLASS_COLLECTIVE]);
}

static double bytes_of(const struct sonde_usage *usage)
{
    return (double)usage->calls.bytes_sent + (double)usage->calls.bytes_received;
}

static double estimate_wait(const struct estimator *estimator, const struct sonde_usage *usage,
                            const struct requests *requests, bool of_all)
{
    if (usage->has_sync)
        return usage->sync_wait;
    const struct sonde_overview_path *path = &estimator->paths[usage->path];
    double calls = (double)usage->calls.calls;
    double bytes = bytes_of(usage);
    if (completed_by(usage) > 0) {
        bytes = requests->bytes * completed_by(usage) / requests->completed;
        calls = fmin(calls, completed_by(usage)); /* the other calls were polls that failed */
    }
    double least = fmax(calls * path->fastest_call, bytes / FAST_BYTES_PER_SECOND);
    double most =
        of_all ? calls * path->fastest_mean : calls * SLOW_LATENCY + bytes / SLOW_BYTES_PER_SECOND;
    return usage->calls.time - fmin(least, most);
}

static struct requests requests_of(const struct estimator *estimator,
                                   const struct sonde_usage *usages, size_t count)
{
    struct requests requests = {0};
    for (const struct sonde_usage *usage = usages; usage < usages + count; usage++) {
        const struct habit *habit = &estimator->habits[function_at(estimator, usage)];
        if (habit->only_begins) {
            requests.bytes += bytes_of(usage);
            requests.receives |= usage->calls.bytes_received || habit->receives;
        } else {
            requests.completed += completed_by(usage);
        }
    }
    return requests;
}

/* The busiest rank is the cause if its lead in computing explains the rank's waits in MPI. */
static void guess_causes(const struct estimator *estimator, struct sonde_waits *waits, size_t first)
{
    double total = 0;
    for (size_t i = first; i < waits->wait_count; i++)
        total +=
            waits->waits[i].site.pattern != SONDE_WAIT_AT_TEAM_BARRIER ? waits->waits[i].time : 0;
    for (size_t i = first; i < waits->wait_count; i++) {
        struct sonde_wait_site site = waits->waits[i].site;
        const struct sonde_rank *rank = sonde_run_rank(estimator->query->run, site.rank);
        double lead = estimator->busiest->times.compute - rank->times.compute;
        site.rank = estimator->query->by_rank ? site.rank : 0;
        if (site.pattern != SONDE_WAIT_AT_TEAM_BARRIER && lead >= CONVINCING * total)
            sonde_waits_cause(waits, site, estimator->busiest->number, estimator->suspect)->time +=
                waits->waits[i].time * fmin(lead / total, 1);
    }
}

static void estimate_rank(void *context, const struct sonde_rank_data *data)
{
    struct estimator *estimator = context;
    struct sonde_waits *waits = estimator->waits;
    sonde_wait_profile_take(&estimator->profile, data);
    const struct sonde_usage *usages = estimator->profile.usages;
    size_t count = estimator->profile.count;
    if (!count)
        return;
    struct requests requests = requests_of(estimator, usages, count);
    size_t first = waits->wait_count;
    for (const struct sonde_usage *usage = usages; usage < usages + count; usage++) {
        struct guess guess = guess_pattern(estimator, usage, &requests);
        double time = guess.waits ? estimate_wait(estimator, usage, &requests, guess.of_all) : 0;
        if (time >= 1e-9)
            sonde_waits_wait(waits,
                             (struct sonde_wait_site){guess.pattern, usage->path, usage->rank})
                ->time = time;
    }
    guess_causes(estimator, waits, first);
}

static const struct sonde_rank *busiest_rank(const struct sonde_run *run)
{
    const struct sonde_rank *busiest = run->ranks;
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        if (rank->times.compute > busiest->times.compute)
            busiest = rank;
    }
    return busiest;
}

/* Finds the sampled path that explains the busiest rank's lead over the mean, if one does. */
static void find_suspect(void *context, const struct sonde_rank_data *busiest)
{
    struct estimator *estimator = context;
    sonde_wait_profile_take(&estimator->profile, busiest);
    const struct sonde_run *run = estimator->query->run;
    double ranks = (double)run->rank_count;
    double mean = 0;
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++)
        mean += rank->times.compute / ranks;
    double most = CONVINCING * (estimator->busiest->times.compute - mean);
    for (size_t i = 0; i < estimator->profile.count; i++) {
        const struct sonde_usage *usage = &estimator->profile.usages[i];
        double extra = usage->sampled - estimator->paths[usage->path].sampled / ranks;
        if (extra > most) {
            estimator->suspect = (struct sonde_activity){SONDE_DOING_WORK, usage->path};
            most = extra;
        }
    }
}

static bool visit_ranks(struct estimator *estimator, struct sonde_error *error)
{
    struct sonde_run *run = estimator->query->run;
    bool *wanted = sonde_calloc(run->rank_count, sizeof *wanted);
    wanted[estimator->busiest - run->ranks] = true;
    bool read = sonde_run_visit_some(run, wanted, find_suspect, estimator, error);
    for (size_t i = 0; i < run->rank_count; i++)
        wanted[i] = sonde_query_has(estimator->query, run->ranks[i].number);
    read = read && sonde_run_visit_some(run, wanted, estimate_rank, estimator, error);
    free(wanted);
    return read;
}

bool sonde_waits_estimate(const struct sonde_wait_query *query, struct sonde_waits *waits,
                          struct sonde_error *error)
{
    struct estimator estimator = {.query = query,
                                  .waits = waits,
                                  .habits = habits_of(query->run),
                                  .roles = sonde_roles_of(query->run),
                                  .paths = sonde_run_overview(query->run)->paths,
                                  .busiest = busiest_rank(query->run)};
    waits->estimated = true;
    bool read = visit_ranks(&estimator, error);
    free(estimator.habits);
    free(estimator.roles);
    sonde_wait_profile_free(&estimator.profile);
    return read;
}
