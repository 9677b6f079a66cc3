/* The rules, their order and their thresholds, of which analysis/measures.h has a few more.
 * docs/findings.md must agree with them. */
#include "views/findings/rules.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct sonde_limits sonde_limits = {
    .least_seconds = 0.05, /* a smaller loss is noise, whatever its share */
    .ragged_end = 0.05,    /* of the span: how far the ends of an incomplete run may differ */
    .off_cpu = 0.25, /* of the time outside calls: with more, the machine may have been shared */

    .many_messages = 10000, /* on one rank, as the other counts are */
    .message_cost = 5e-6,   /* a tiny message that takes longer was waiting for something */
    .many_polls = 10000,

    .alike = 0.25, /* ranks or profiles that differ by less are taken to be the same */
    .one_function =
        0.7, /* with more of the work in one path, slow cannot be told from overloaded */

    .tcp_message_cost = 10e-6,
    .tcp_bytes_per_second = 2e9,
    .network_error_cost = 0.2, /* Linux's shortest wait before TCP sends a packet again */

    .saturated = 0.75,      /* of the span, as work for each CPU of a crowd */
    .brief_barrier = 50e-6, /* below this mean wait, barriers are too many and not uneven */
    .busy_device = 0.5,     /* of the span */
};

enum need {
    ANY_RUN,
    COMPARABLE_RANKS,
    FINISHED_RUN
};

/* Causes come before their symptoms, since the first rule to claim a second keeps it. */
static const struct rule {
    const char *name;
    sonde_rule *find;
    double least_share; /* of the run's length */
    enum need need;
    bool of_waiting; /* a shared machine can bring it about */
} rules[] = {
    {"oversubscription", sonde_find_crowding, 0.05, COMPARABLE_RANKS, false},
    {"overhead", sonde_find_overhead, 0.05, ANY_RUN, false},
    {"small_io", sonde_find_small_io, 0.05, ANY_RUN, false},
    {"lock_contention", sonde_find_locks, 0.05, COMPARABLE_RANKS, true},
    {"openmp_barrier", sonde_find_barrier_waits, 0.10, COMPARABLE_RANKS, true},
    {"slow_rank", sonde_find_slow_rank, 0.05, COMPARABLE_RANKS, false},
    {"load_imbalance", sonde_find_imbalance, 0.05, COMPARABLE_RANKS, true},
    {"openmp_serial", sonde_find_serial_code, 0.10, COMPARABLE_RANKS, false},
    {"idle_device", sonde_find_idle_device, 0.10, FINISHED_RUN, false},
    {"wrong_transport", sonde_find_wrong_transport, 0.05, COMPARABLE_RANKS, true},
    {"network_errors", sonde_find_network_errors, 0.05, COMPARABLE_RANKS, true},
    {"busy_polling", sonde_find_polling, 0.05, FINISHED_RUN, true},
    {"tiny_messages", sonde_find_tiny_messages, 0.05, ANY_RUN, false},
    {"serialisation", sonde_find_late_ranks, 0.10, COMPARABLE_RANKS, true},
    {"shared_cores", sonde_find_shared_cores, 0.10, FINISHED_RUN, false},
    {"communication", sonde_find_transfers, 0.20, FINISHED_RUN, true},
};

double sonde_take_computing(struct sonde_inquiry *inquiry, sonde_saving *saving,
                            const void *context)
{
    const struct sonde_survey *survey = &inquiry->survey;
    double before = 0, after = 0;
    for (size_t i = 0; i < survey->run->rank_count; i++) {
        double *busy = &inquiry->busy[i];
        before = fmax(before, *busy);
        *busy -= fmin(fmax(saving(&survey->run->ranks[i], &survey->ranks[i], context), 0), *busy);
        after = fmax(after, *busy);
    }
    return inquiry->scale * (before - after);
}

double sonde_take_communication(struct sonde_inquiry *inquiry, double time)
{
    time = fmin(fmax(time, 0), inquiry->communication);
    inquiry->communication -= time;
    return inquiry->scale * time;
}

bool sonde_lacked_cores(const struct sonde_survey *survey)
{
    return survey->off_cpu > sonde_limits.off_cpu * (survey->on_cpu + survey->off_cpu) &&
           survey->off_cpu > sonde_limits.least_seconds * (double)survey->run->rank_count;
}

double sonde_standstill(const struct sonde_survey *survey)
{
    double left = survey->run->uses_mpi ? survey->span : 0;
    for (size_t i = 0; i < survey->run->rank_count; i++)
        left -= survey->ranks[i].busy;
    return fmax(left, 0);
}

struct sonde_words sonde_name_at(const struct sonde_run *run, uint32_t node)
{
    struct sonde_words words;
    char *name = sonde_short_name(node ? sonde_node_function(run, node)->name : "unknown code");
    (void)snprintf(words.text, sizeof words.text, "%s", name);
    free(name);
    return words;
}

struct sonde_words sonde_caller_at(const struct sonde_run *run, uint32_t node)
{
    uint32_t place = sonde_answerable_node(run, node);
    for (uint32_t up = place; up; up = run->nodes[up].parent) {
        bool is_own = sonde_answerable_node(run, up) == up;
        uint8_t kind = sonde_node_function(run, up)->kind;
        if (is_own && kind != SONDE_KIND_OPENMP && (kind || run->nodes[up].location.named))
            return sonde_name_at(run, up);
    }
    return sonde_name_at(run, place);
}

/* Why the ranks' times cannot be set against each other; NULL if they can. */
static const char *obstacle(const struct sonde_survey *survey)
{
    const struct sonde_run *run = survey->run;
    double slack = sonde_limits.ragged_end * survey->span;
    bool ragged = false, paused = false;
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        ragged |= rank->times.span < survey->span - slack;
        paused |= rank->process->header.paused_ticks || rank->process->header.paused_since ||
                  rank->process->header.reset_at;
    }
    if (!run->complete &&
        (ragged || run->rank_count < run->size || survey->longest_open_wait > slack))
        return "the run is incomplete, so waiting and imbalance were not judged";
    if (run->world_count > 1)
        return "the run has several MPI jobs, so waiting and imbalance were not judged";
    if (ragged && paused)
        return "the ranks recorded different stretches, so waiting and imbalance were not judged";
    return NULL;
}

static void open_accounts(struct sonde_inquiry *inquiry)
{
    const struct sonde_survey *survey = &inquiry->survey;
    double most = 0;
    inquiry->busy = sonde_calloc(survey->run->rank_count, sizeof *inquiry->busy);
    for (size_t i = 0; i < survey->run->rank_count; i++) {
        inquiry->busy[i] = survey->ranks[i].busy;
        most = fmax(most, inquiry->busy[i]);
    }
    inquiry->communication =
        fmin(survey->run->ranks[survey->busiest].times.mpi, fmax(survey->span - most, 0));
    inquiry->scale = 1;
}

static void apply(const struct rule *rule, struct sonde_inquiry *inquiry,
                  struct sonde_findings *findings)
{
    if ((rule->need != ANY_RUN && !inquiry->comparable) ||
        (rule->need == FINISHED_RUN && !inquiry->survey.run->complete))
        return;
    struct sonde_finding finding = {0};
    inquiry->least = fmax(rule->least_share * findings->wall, sonde_limits.least_seconds);
    rule->find(inquiry, &finding);
    if (!finding.title)
        return;
    finding.rule = rule->name;
    findings->doubtful |=
        rule->of_waiting && !inquiry->crowded && sonde_lacked_cores(&inquiry->survey);
    findings->items = sonde_grow(findings->items, findings->count, sizeof finding);
    size_t place = findings->count++;
    for (; place && findings->items[place - 1].lost < finding.lost; place--)
        findings->items[place] = findings->items[place - 1];
    findings->items[place] = finding;
}

bool sonde_findings_of(struct sonde_run *run, bool ignore_trace, struct sonde_findings *findings,
                       struct sonde_error *error)
{
    struct sonde_inquiry inquiry = {.ignore_trace = ignore_trace, .error = error};
    inquiry.failed = !sonde_survey_take(run, &inquiry.survey, error);
    *findings =
        (struct sonde_findings){.wall = inquiry.survey.wall, .caveat = obstacle(&inquiry.survey)};
    inquiry.comparable = !findings->caveat;
    open_accounts(&inquiry);
    for (size_t i = 0; i < SONDE_COUNT_OF(rules) && !inquiry.failed; i++)
        apply(&rules[i], &inquiry, findings);
    free(inquiry.busy);
    sonde_survey_free(&inquiry.survey);
    return !inquiry.failed;
}

void sonde_findings_free(struct sonde_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].title);
        free(findings->items[i].evidence);
        free(findings->items[i].advice);
    }
    free(findings->items);
}
