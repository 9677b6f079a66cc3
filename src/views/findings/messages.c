/* The rules on communication. Only the busiest rank's can shorten the run: what the others have
 * beyond that is their waiting for it. */
#include "analysis/ucx.h"
#include "base/alloc.h"
#include "views/activities.h"
#include "views/findings/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double *busiest_sums(const struct sonde_inquiry *inquiry)
{
    return inquiry->survey.ranks[inquiry->survey.busiest].sum;
}

static const struct sonde_rank *busiest_rank(const struct sonde_inquiry *inquiry)
{
    return &inquiry->survey.run->ranks[inquiry->survey.busiest];
}

/* The subject of a sentence. */
static struct sonde_words busiest_words(const struct sonde_inquiry *inquiry)
{
    struct sonde_words words = {"The program"};
    if (inquiry->survey.run->rank_count > 1)
        (void)snprintf(words.text, sizeof words.text, "Even the busiest rank, %u,",
                       busiest_rank(inquiry)->number);
    return words;
}

/* Lets a rule return before it reads the run again. */
static bool has_enough_left(const struct sonde_inquiry *inquiry)
{
    return sonde_is_notable(inquiry, inquiry->scale * inquiry->communication);
}

static uint32_t costliest_call(const struct sonde_survey *survey)
{
    return sonde_heaviest(survey, survey->busiest_mpi).node;
}

static double tcp_time(const struct sonde_inquiry *inquiry)
{
    const double *sum = busiest_sums(inquiry);
    return fmax(sum[SONDE_MESSAGES] * sonde_limits.tcp_message_cost +
                    sum[SONDE_BYTES_MOVED] / sonde_limits.tcp_bytes_per_second,
                sonde_standstill(&inquiry->survey));
}

void sonde_find_wrong_transport(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    struct sonde_rank_list ranks = {0};
    if (has_enough_left(inquiry))
        inquiry->failed |= !sonde_ucx_find_local_tcp(inquiry->survey.run, &ranks, inquiry->error);
    double lost = ranks.count ? sonde_take_communication(inquiry, tcp_time(inquiry)) : 0;
    if (sonde_is_notable(inquiry, lost)) {
        char *phrase = sonde_rank_list_phrase(&ranks);
        finding->lost = lost;
        finding->node = costliest_call(&inquiry->survey);
        finding->title = sonde_strdup("Wrong transport: TCP between ranks of one host");
        finding->evidence = sonde_format("UCX connects %s to ranks of the same host through TCP, "
                                         "which is much slower than shared memory.",
                                         phrase);
        finding->advice = sonde_strdup("Unset UCX_TLS, or add sm to it. In a container, let the "
                                       "ranks share /dev/shm. --view endpoints shows the lanes.");
        free(phrase);
    }
    free(ranks.ranges);
}

/* Pauses are flow control at work, and lose no packet. */
static bool is_network_error(const struct sonde_run_counter *counter)
{
    return counter->flags & SONDE_COUNTER_TROUBLE && !strstr(counter->name, "pause") &&
           !strstr(counter->name, "wait");
}

static const struct sonde_counter_total *worst_error(const struct sonde_counters *counters)
{
    const struct sonde_counter_total *worst = NULL;
    for (size_t i = 0; i < counters->total_count; i++) {
        const struct sonde_counter_total *total = &counters->totals[i];
        if (total->measured && total->value > (worst ? worst->value : 0) &&
            is_network_error(&counters->counters[total->counter]))
            worst = total;
    }
    return worst;
}

/* They are off by default, and reading the counters visits every rank. */
static bool may_have_nic_counters(const struct sonde_run *run)
{
    const struct sonde_process *process = run->ranks->process;
    for (size_t i = 0; i < process->property_count; i++) {
        const struct sonde_property *property = &process->properties[i];
        if (strstr(property->name, "setting.") && strstr(property->value, "nic"))
            return true;
    }
    return false;
}

void sonde_find_network_errors(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    struct sonde_run *run = inquiry->survey.run;
    if (!has_enough_left(inquiry) || run->host_count < 2 || !may_have_nic_counters(run))
        return;
    struct sonde_counters *counters = sonde_counters_read(run, inquiry->error);
    if (!counters) {
        inquiry->failed = true;
        return;
    }
    const struct sonde_counter_total *worst = worst_error(counters);
    double lost = sonde_take_communication(
        inquiry, worst ? worst->value * sonde_limits.network_error_cost : 0);
    if (worst && sonde_is_notable(inquiry, lost)) {
        const struct sonde_run_counter *counter = &counters->counters[worst->counter];
        finding->lost = lost;
        finding->node = costliest_call(&inquiry->survey);
        finding->title = sonde_format("Network errors on %s", run->hosts[worst->host]);
        finding->evidence = sonde_format(
            "%s of %s rose by %s during the run, and a lost packet stalls a message. The count "
            "includes other programs' traffic.",
            counter->name, counter->device ? counter->device : counter->source,
            sonde_read_number(worst->value).text);
        finding->advice =
            sonde_strdup("Run without that host to see what it costs, and show --view "
                         "counters --by host to the administrators.");
    }
    sonde_counters_free(counters);
}

void sonde_find_polling(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    const double *sum = busiest_sums(inquiry);
    if (sum[SONDE_POLLS] < sonde_limits.many_polls)
        return;
    double lost = sonde_take_communication(inquiry, sum[SONDE_POLL_TIME]);
    if (!sonde_is_notable(inquiry, lost))
        return;
    inquiry->polls_busily = true;
    finding->lost = lost;
    finding->node = sonde_heaviest(survey, survey->by_node[SONDE_POLL_TIME]).node;
    finding->title =
        sonde_format("Busy polling with %s in %s", sonde_name_at(survey->run, finding->node).text,
                     sonde_caller_at(survey->run, finding->node).text);
    finding->evidence = sonde_format(
        "%s spends %s on %s polls that find nothing.", busiest_words(inquiry).text,
        sonde_read_seconds(sum[SONDE_POLL_TIME]).text, sonde_read_number(sum[SONDE_POLLS]).text);
    finding->advice = sonde_strdup("Do more work between two polls. If there is none to do, the "
                                   "message is late: use MPI_Wait, and --trace to see why.");
}

void sonde_find_tiny_messages(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    const double *sum = busiest_sums(inquiry);
    const double *by_class = busiest_rank(inquiry)->times.by_class;
    double count = sum[SONDE_TINY_MESSAGES];
    if (count < sonde_limits.many_messages)
        return;
    /* The calls that complete requests do not know their sizes, so their time goes by number. */
    double time = (by_class[SONDE_CLASS_P2P] + by_class[SONDE_CLASS_COLLECTIVE] +
                   by_class[SONDE_CLASS_RMA] - sum[SONDE_BULK_TIME]) *
                  count / sum[SONDE_MESSAGES];
    double lost = sonde_take_communication(inquiry, fmin(time, count * sonde_limits.message_cost));
    if (!sonde_is_notable(inquiry, lost))
        return;
    finding->lost = lost;
    finding->node = sonde_heaviest(survey, survey->by_node[SONDE_TINY_MESSAGES]).node;
    finding->title =
        sonde_format("Many tiny messages in %s", sonde_caller_at(survey->run, finding->node).text);
    finding->evidence = sonde_format(
        "Rank %u sends or receives %s messages of %s on average. Each has a fixed cost, however "
        "little it holds.",
        busiest_rank(inquiry)->number, sonde_read_number(count).text,
        sonde_read_size(sum[SONDE_TINY_BYTES] / count).text);
    finding->advice = sonde_format("Pack the values into one buffer, and call %s once for all.",
                                   sonde_name_at(survey->run, finding->node).text);
}

/* The node of the path with the most of `measure`, or any of them. */
static uint32_t node_of_path(const struct sonde_survey *survey, uint32_t path,
                             enum sonde_measure measure)
{
    const double *weights = survey->by_node[measure];
    uint32_t best = 0;
    for (uint32_t node = 1; path && node < survey->node_count; node++) {
        if (survey->run->nodes[node].path == path && (!best || weights[node] > weights[best]))
            best = node;
    }
    return best;
}

/* Other rules have claimed the waits of threads, and those in busy polling. */
static bool is_unclaimed(const struct sonde_inquiry *inquiry, const struct sonde_share *share)
{
    const struct sonde_run *run = inquiry->survey.run;
    struct sonde_wait_site site = sonde_site_of(share);
    return site.pattern != SONDE_WAIT_AT_TEAM_BARRIER &&
           !(inquiry->polls_busily &&
             sonde_is_poll(&run->functions[run->paths[site.path].function]));
}

/* The sampled code that a traced wait was for, or 0. */
static uint32_t late_code(const struct sonde_survey *survey, const struct sonde_wait_rows *rows,
                          size_t site)
{
    const struct sonde_share *cause = sonde_main_cause(&rows->causes[site]);
    if (rows->waits.estimated || !cause || sonde_activity_of(cause).kind != SONDE_DOING_WORK)
        return 0;
    return sonde_answerable_node(
        survey->run, node_of_path(survey, sonde_activity_of(cause).path, SONDE_WORK_TIME));
}

static void describe_lateness(const struct sonde_inquiry *inquiry,
                              const struct sonde_wait_rows *rows, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    size_t first = 0;
    while (!is_unclaimed(inquiry, &rows->sites.items[first]))
        first++;
    struct sonde_wait_site site = sonde_site_of(&rows->sites.items[first]);
    uint32_t call = node_of_path(survey, site.path, SONDE_MPI_TIME);
    uint32_t code = late_code(survey, rows, first);
    bool of_message = site.pattern == SONDE_LATE_SENDER || site.pattern == SONDE_LATE_RECEIVER;
    finding->node = code ? code : call;
    finding->title =
        sonde_format("%s: ranks take turns waiting %s %s",
                     site.pattern == SONDE_LATE_SENDER     ? "Late senders"
                     : site.pattern == SONDE_LATE_RECEIVER ? "Late receivers"
                                                           : "Serialisation",
                     code ? "for" : "in", sonde_caller_at(survey->run, finding->node).text);
    finding->evidence = sonde_format(
        "%s waits for others, so evening out the ranks' totals would not help. Its longest wait is "
        "%s%s, in %s from %s.",
        busiest_words(inquiry).text, rows->waits.estimated ? "an estimated " : "",
        sonde_read_seconds(rows->sites.items[first].time).text,
        sonde_name_at(survey->run, call).text, sonde_caller_at(survey->run, call).text);
    finding->advice = sonde_format(
        "%s %s",
        of_message ? "Send as soon as the data is ready, post receives early with MPI_Irecv, and "
                     "compute while they are under way."
                   : "Balance each step by itself, or let all ranks do their extra work in the "
                     "same step.",
        rows->waits.estimated ? "A run with --trace names the late code."
                              : "--view causes lists the late code.");
}

/* A rank can only have waited for others while one of them was computing. */
void sonde_find_late_ranks(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    struct sonde_run *run = inquiry->survey.run;
    if (!has_enough_left(inquiry) || inquiry->saturated || run->rank_count < 2)
        return;
    struct sonde_rank_range range = {busiest_rank(inquiry)->number, busiest_rank(inquiry)->number};
    struct sonde_request request = {.run = run, .ranks = {&range, 1}};
    struct sonde_wait_rows rows = {.ignore_trace = inquiry->ignore_trace};
    inquiry->failed |= !sonde_wait_rows_collect(&request, &rows, inquiry->error);
    double waited = 0;
    for (size_t i = 0; i < rows.sites.count; i++)
        waited += is_unclaimed(inquiry, &rows.sites.items[i]) ? rows.sites.items[i].time : 0;
    double lost =
        sonde_take_communication(inquiry, fmin(waited, busiest_rank(inquiry)->times.mpi -
                                                           sonde_standstill(&inquiry->survey)));
    if (sonde_is_notable(inquiry, lost)) {
        finding->lost = lost;
        describe_lateness(inquiry, &rows, finding);
    }
    sonde_wait_rows_free(&rows);
}

/* What no other rule explains. */
void sonde_find_transfers(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    const struct sonde_times *times = &busiest_rank(inquiry)->times;
    if (inquiry->crowded || survey->run->rank_count < 2 || !costliest_call(survey))
        return;
    double lost =
        sonde_take_communication(inquiry, times->mpi - times->by_class[SONDE_CLASS_OTHER]);
    if (!sonde_is_notable(inquiry, lost))
        return;
    finding->lost = lost;
    finding->node = costliest_call(survey);
    const struct sonde_function *function = sonde_node_function(survey->run, finding->node);
    finding->title = sonde_format("Costly communication: %s in %s",
                                  sonde_name_at(survey->run, finding->node).text,
                                  sonde_caller_at(survey->run, finding->node).text);
    finding->evidence =
        sonde_format("%s spends %s communicating, and %s of it in this call.",
                     busiest_words(inquiry).text, sonde_read_seconds(times->mpi).text,
                     sonde_read_seconds(fmin(survey->busiest_mpi[finding->node], times->mpi)).text);
    finding->advice = sonde_strdup(
        function->call_class == SONDE_CLASS_IO
            ? "Write less or less often, use collective calls, and check the file's striping."
            : "Move less data or move it less often, overlap it with computing, or use fewer "
              "ranks. "
              "--view sizes shows the messages, and --view waits how much of this is waiting.");
}
