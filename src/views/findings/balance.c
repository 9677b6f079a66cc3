/* The rules on ranks that compute longer than others. */
#include "base/alloc.h"
#include "views/findings/rules.h"

#include <math.h>
#include <stdlib.h>

/* The busiest rank against the mean of the others. */
struct contrast {
    const struct sonde_rank *rank;
    double busy, others_busy;
    double work, others_work; /* on a CPU or in I/O, for each thread */
    double ratio;             /* of the work of all threads */
    double deviation;         /* of its profile from the others' times `ratio`, as a share */
    double top_share;         /* of its hottest path */
    struct sonde_spot excess; /* the path in which it is furthest ahead, by thread */
};

static double others_at(const struct sonde_survey *survey, size_t node)
{
    return (survey->by_node[SONDE_WORK_TIME][node] - survey->busiest_work[node]) /
           (double)(survey->run->rank_count - 1);
}

static double deviation_of(const struct sonde_survey *survey, double ratio)
{
    const struct sonde_run *run = survey->run;
    double *by_function = sonde_calloc(run->function_count, sizeof *by_function);
    double deviation = 0;
    for (size_t node = 0; node < survey->node_count; node++)
        by_function[run->nodes[node].function] +=
            survey->busiest_work[node] - ratio * others_at(survey, node);
    for (size_t i = 0; i < run->function_count; i++)
        deviation += fabs(by_function[i]);
    free(by_function);
    return deviation / survey->ranks[survey->busiest].sum[SONDE_WORK_TIME];
}

static struct sonde_spot find_excess(const struct sonde_survey *survey)
{
    double *excess = sonde_calloc(survey->node_count, sizeof *excess);
    for (size_t node = 0; node < survey->node_count; node++)
        excess[node] = (survey->busiest_work[node] - others_at(survey, node)) /
                       survey->ranks[survey->busiest].width;
    struct sonde_spot spot = sonde_heaviest(survey, excess);
    free(excess);
    return spot;
}

/* There are two ranks or more. Without samples, the ratios are NAN. */
static struct contrast contrast_of(const struct sonde_survey *survey)
{
    const struct sonde_rank_facts *own = &survey->ranks[survey->busiest];
    double others = (double)(survey->run->rank_count - 1);
    double work = own->sum[SONDE_WORK_TIME];
    struct contrast contrast = {.rank = &survey->run->ranks[survey->busiest],
                                .busy = own->busy,
                                .work = work / own->width,
                                .excess = find_excess(survey)};
    for (const struct sonde_rank_facts *facts = survey->ranks;
         facts < survey->ranks + survey->run->rank_count; facts++) {
        contrast.others_busy += facts == own ? 0 : facts->busy / others;
        contrast.others_work +=
            facts == own ? 0 : facts->sum[SONDE_WORK_TIME] / facts->width / others;
    }
    contrast.ratio = work * others / (survey->total[SONDE_WORK_TIME] - work);
    contrast.deviation = deviation_of(survey, contrast.ratio);
    contrast.top_share = sonde_heaviest(survey, survey->busiest_work).weight / work;
    return contrast;
}

/* The computing that is left to some of the ranks. */
struct group {
    size_t count;
    double least, mean, most;
};

static void join(struct group *group, double busy)
{
    group->least = group->count++ ? fmin(group->least, busy) : busy;
    group->most = fmax(group->most, busy);
    group->mean += (busy - group->mean) / (double)group->count;
}

/* The busiest rank or its whole host, and the rest. */
struct split {
    const struct sonde_rank *busiest;
    bool whole_host;
    struct group slow, rest;
    double runner_up; /* the largest of the rest: a rank, or a host's mean */
};

static bool is_slow(const struct split *split, const struct sonde_rank *rank)
{
    return split->whole_host ? rank->host == split->busiest->host : rank == split->busiest;
}

static struct split split_off(const struct sonde_inquiry *inquiry, bool whole_host)
{
    const struct sonde_run *run = inquiry->survey.run;
    struct split split = {.busiest = &run->ranks[inquiry->survey.busiest],
                          .whole_host = whole_host};
    struct group *hosts = sonde_calloc(run->host_count, sizeof *hosts);
    for (size_t i = 0; i < run->rank_count; i++) {
        join(is_slow(&split, &run->ranks[i]) ? &split.slow : &split.rest, inquiry->busy[i]);
        join(&hosts[run->ranks[i].host], inquiry->busy[i]);
    }
    for (size_t i = 0; i < run->host_count; i++)
        split.runner_up = fmax(split.runner_up, i == split.busiest->host ? 0 : hosts[i].mean);
    if (!whole_host)
        split.runner_up = split.rest.most;
    free(hosts);
    return split;
}

static double lead_of(const struct split *split)
{
    return split->slow.mean - split->rest.mean;
}

static bool stands_out(struct split split)
{
    double margin = sonde_limits.alike * lead_of(&split);
    return split.rest.count && split.runner_up < split.rest.mean + margin &&
           split.slow.least > split.rest.mean + margin;
}

static double at_common_speed(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                              const void *split)
{
    (void)facts;
    return is_slow(split, rank) ? lead_of(split) : 0;
}

/* It does no more work than the others, and spends the difference off the CPU. */
static bool is_kept_from_work(const struct contrast *contrast)
{
    double extra = contrast->work - contrast->others_work;
    return contrast->rank->process->sample_rate &&
           extra < sonde_limits.alike * (contrast->busy - contrast->others_busy) &&
           extra < fmax(sonde_limits.alike * contrast->work, sonde_limits.least_seconds);
}

static bool is_slower_throughout(const struct contrast *contrast, struct split split)
{
    return split.rest.count > 1 && contrast->deviation < sonde_limits.alike &&
           contrast->top_share < sonde_limits.one_function;
}

static uint32_t waiting_call(const struct sonde_survey *survey)
{
    return sonde_heaviest(survey, survey->by_node[SONDE_MPI_TIME]).node;
}

/* " The others wait in ...", or nothing. Free the result with free. */
static char *waiting_text(const struct sonde_survey *survey)
{
    uint32_t node = waiting_call(survey);
    if (!node)
        return sonde_strdup("");
    bool polls = survey->by_node[SONDE_POLLS][node] >= sonde_limits.many_polls;
    return sonde_format(" The others wait%s in %s.", polls ? " by busy polling" : ", mostly",
                        sonde_name_at(survey->run, node).text);
}

static void describe_slow_rank(const struct sonde_survey *survey, const struct contrast *contrast,
                               struct split split, struct sonde_finding *finding)
{
    const char *host = survey->run->hosts[contrast->rank->host];
    char *waiting = waiting_text(survey);
    bool kept = is_kept_from_work(contrast);
    finding->node = waiting_call(survey);
    finding->title = split.slow.count > 1
                         ? sonde_format("Imbalance from one slow host, %s", host)
                         : sonde_format("Imbalance from one slow rank, rank %u on %s",
                                        contrast->rank->number, host);
    finding->evidence = sonde_format(
        "%s %s outside MPI, and the other ranks %s. %s%s",
        split.slow.count > 1 ? "Its ranks spend" : "It spends",
        sonde_read_seconds(split.slow.mean).text, sonde_read_seconds(split.rest.mean).text,
        kept ? "The difference is not computing but time off the CPU: asleep, or without a core."
             : "The same functions run everywhere, and there all of them take longer.",
        waiting);
    finding->advice = sonde_strdup(
        kept ? "Look for other processes on its cores, for swapping, and for code that sleeps or "
               "blocks only there; after --trace, --view causes shows between which calls."
             : "Run again on other hosts. If the slowness stays with the host, report it to the "
               "administrators; if it stays with the rank, give that rank less data.");
    free(waiting);
}

void sonde_find_slow_rank(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    if (inquiry->survey.run->rank_count < 2 || inquiry->crowded)
        return;
    struct split split = split_off(inquiry, false);
    if (!stands_out(split))
        split = split_off(inquiry, true);
    if (!stands_out(split) ||
        !sonde_is_notable(inquiry, inquiry->scale *
                                       fmin(lead_of(&split), split.slow.most - split.rest.most)))
        return;
    struct contrast contrast = contrast_of(&inquiry->survey);
    if (!is_kept_from_work(&contrast) && !is_slower_throughout(&contrast, split))
        return;
    finding->lost = sonde_take_computing(inquiry, at_common_speed, &split);
    describe_slow_rank(&inquiry->survey, &contrast, split, finding);
}

static void describe_imbalance(const struct sonde_survey *survey, struct sonde_finding *finding)
{
    struct contrast contrast = contrast_of(survey);
    double lead = contrast.busy - contrast.others_busy;
    bool placed = contrast.excess.node && !is_kept_from_work(&contrast);
    bool is_spread =
        contrast.excess.weight < sonde_limits.alike * (contrast.work - contrast.others_work);
    finding->node = placed ? contrast.excess.node : waiting_call(survey);
    struct sonde_words name = sonde_caller_at(survey->run, finding->node);
    char *waiting = waiting_text(survey);
    char *cause = placed ? sonde_format("%s of the difference is in %s",
                                        sonde_read_seconds(fmin(contrast.excess.weight, lead)).text,
                                        name.text)
                         : sonde_strdup("no sample says where");
    finding->title = placed ? sonde_format("Load imbalance in %s%s", name.text,
                                           is_spread ? " and elsewhere" : "")
                            : sonde_strdup("Load imbalance between the ranks");
    finding->evidence = sonde_format("Rank %u works for %s and the others for %s on average; %s.%s",
                                     contrast.rank->number, sonde_read_seconds(contrast.busy).text,
                                     sonde_read_seconds(contrast.others_busy).text, cause, waiting);
    finding->advice =
        placed ? sonde_format("Divide the work of %s evenly: give rank %u a smaller part, or hand "
                              "out work as ranks become free.",
                              name.text, contrast.rank->number)
               : sonde_strdup("Run with --trace; --view causes then shows between which calls the "
                              "time goes.");
    free(cause);
    free(waiting);
}

void sonde_find_imbalance(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    struct group all = {0};
    for (size_t i = 0; i < inquiry->survey.run->rank_count; i++)
        join(&all, inquiry->busy[i]);
    if (!sonde_is_notable(inquiry, inquiry->scale * (all.most - all.mean)))
        return;
    for (size_t i = 0; i < inquiry->survey.run->rank_count; i++)
        inquiry->busy[i] = fmin(inquiry->busy[i], all.mean);
    finding->lost = inquiry->scale * (all.most - all.mean);
    describe_imbalance(&inquiry->survey, finding);
}
