/* The rules on threads and their cores. */
#include "base/alloc.h"
#include "views/findings/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* CPU times decide, so that threads which sleep or wait do not count as competing. */
struct load {
    double work;    /* for each of the crowd's CPUs */
    double longest; /* of one thread: how long it would take with a CPU for each */
    double off_cpu; /* of the average thread, outside calls */
};

static struct load load_of(const struct sonde_survey *survey, struct sonde_crowd crowd)
{
    const struct sonde_run *run = survey->run;
    struct load load = {0};
    double threads = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        if (run->ranks[i].host != crowd.widest->rank->host)
            continue;
        load.work += run->ranks[i].threads.by_occupation[SONDE_COMPUTING];
        load.off_cpu += run->ranks[i].threads.by_occupation[SONDE_OFF_CPU];
        load.longest = fmax(load.longest, survey->ranks[i].thread_work);
        threads += round(survey->ranks[i].width);
    }
    load.work *= crowd.threads / threads / crowd.cpus;
    load.off_cpu /= threads;
    return load;
}

static bool is_saturated(const struct sonde_survey *survey, struct load load)
{
    return load.work >= sonde_limits.saturated * survey->span;
}

static double crowding_time(const struct sonde_survey *survey, struct sonde_crowd crowd,
                            struct load load)
{
    double surplus = 1 - (double)crowd.cpus / crowd.threads;
    double queued = fmax(load.work - load.longest, 0);
    /* Threads that leave their CPUs half empty may simply work one after the other. */
    if (!is_saturated(survey, load))
        queued = fmin(queued, load.off_cpu);
    /* Where no rank computes, those that spin in MPI keep the others from answering. */
    return fmin(queued + surplus * sonde_standstill(survey), surplus * survey->span);
}

void sonde_find_crowding(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    struct sonde_survey *survey = &inquiry->survey;
    struct sonde_crowd crowd = sonde_binding_finish(&survey->binding);
    if (!crowd.widest)
        return;
    struct load load = load_of(survey, crowd);
    double lost = crowding_time(survey, crowd, load);
    if (!sonde_is_notable(inquiry, lost))
        return;
    inquiry->crowded = true;
    inquiry->saturated = is_saturated(survey, load);
    inquiry->scale = 1 - lost / survey->span;
    const char *noun = survey->binding.count > survey->run->rank_count ? "threads" : "ranks";
    char *cpus = sonde_cpus_text(crowd.widest->cpus);
    finding->lost = lost;
    finding->node = sonde_heaviest(survey, survey->by_node[SONDE_WORK_TIME]).node;
    finding->title = sonde_format("Oversubscription: %u %s take turns on %u CPU%s", crowd.threads,
                                  noun, crowd.cpus, crowd.cpus == 1 ? "" : "s");
    finding->evidence = sonde_format(
        "On %s they may use only CPU%s %s, and have more work than fits there.",
        survey->run->hosts[crowd.widest->rank->host], crowd.cpus == 1 ? "" : "s", cpus);
    finding->advice = sonde_strdup(
        "Give each a core: ask for more, or correct the binding (mpirun --map-by slot:PE=N, srun "
        "--cpus-per-task, OMP_PLACES). If there are no more cores, start fewer ranks or threads.");
    free(cpus);
}

/* MPI spins while it waits. A rank that is off the CPU both there and in its own code had no core.
 */
void sonde_find_shared_cores(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    const struct sonde_rank *rank = &survey->run->ranks[survey->busiest];
    double wanted = rank->threads.by_occupation[SONDE_COMPUTING] + rank->times.mpi -
                    rank->times.by_class[SONDE_CLASS_IO];
    if (inquiry->crowded || survey->run->rank_count < 2 || !sonde_lacked_cores(survey) ||
        rank->threads.cpu >= (1 - sonde_limits.off_cpu) * wanted)
        return;
    double lost = sonde_take_communication(inquiry, wanted - rank->threads.cpu);
    if (!sonde_is_notable(inquiry, lost))
        return;
    finding->lost = lost;
    finding->node = sonde_heaviest(survey, survey->busiest_mpi).node;
    finding->title = sonde_strdup("The ranks seem to share their cores with other programs");
    finding->evidence = sonde_format("Rank %u had a core for only %s of %s. It was off the CPU in "
                                     "its own code, and in MPI, which usually spins.",
                                     rank->number, sonde_read_seconds(rank->threads.cpu).text,
                                     sonde_read_seconds(rank->times.wall).text);
    finding->advice =
        sonde_strdup("See with top what else runs there, and check for a limit on CPU time. "
                     "Measure again on cores of your own, as with srun --exclusive.");
}

/* Threads that pass a lock one by one also reach the next barrier one by one. */
static double barrier_time_from_locks(const struct sonde_rank_facts *facts)
{
    return fmin(facts->sum[SONDE_BARRIER_TIME], facts->sum[SONDE_LOCK_TIME]);
}

static double without_locks(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                            const void *context)
{
    (void)rank, (void)context;
    return (facts->sum[SONDE_LOCK_TIME] + barrier_time_from_locks(facts)) / facts->width;
}

void sonde_find_locks(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    double lost = sonde_take_computing(inquiry, without_locks, NULL);
    if (!sonde_is_notable(inquiry, lost))
        return;
    struct sonde_spot spot = sonde_heaviest(survey, survey->by_node[SONDE_LOCK_TIME]);
    double waited = survey->total[SONDE_LOCK_TIME];
    finding->lost = lost;
    finding->node = spot.node;
    finding->title =
        sonde_format("Lock contention in %s", sonde_caller_at(survey->run, spot.node).text);
    finding->evidence =
        sonde_format("Threads wait %s in all for locks that others hold, %.0f%% of it here, in %s.",
                     sonde_read_seconds(waited).text, 100 * spot.weight / waited,
                     sonde_name_at(survey->run, spot.node).text);
    finding->advice =
        sonde_strdup(strcmp(sonde_node_function(survey->run, spot.node)->name, "omp ordered") == 0
                         ? "Do less in the ordered block, and let the threads take iterations in "
                           "turn, as with schedule(static, 1)."
                         : "Do less while the lock is held, or let each thread work on its own "
                           "copy of the data and combine the copies at the end.");
}

/* While one thread is in MPI the others wait for the network, which is not the region's fault. */
static double without_barriers(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                               const void *context)
{
    (void)rank, (void)context;
    return (facts->sum[SONDE_BARRIER_TIME] - barrier_time_from_locks(facts) -
            facts->team_mpi * (facts->width - 1)) /
           facts->width;
}

void sonde_find_barrier_waits(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    const struct sonde_run *run = survey->run;
    double lost = sonde_take_computing(inquiry, without_barriers, NULL);
    if (inquiry->crowded || !sonde_is_notable(inquiry, lost))
        return;
    struct sonde_spot spot = sonde_heaviest(survey, survey->by_node[SONDE_BARRIER_TIME]);
    double waited = survey->total[SONDE_BARRIER_TIME];
    double passages = fmax(survey->by_node[SONDE_MEASURED_CALLS][spot.node], 1);
    double each = survey->by_node[SONDE_BARRIER_TIME][spot.node] / passages;
    finding->lost = lost;
    finding->node = spot.node;
    finding->title = sonde_format("OpenMP threads wait at a barrier in %s",
                                  sonde_caller_at(run, spot.node).text);
    finding->evidence = sonde_format("Threads wait %s in all for the last of their team, %.0f%% of "
                                     "it here, where a thread waits %s on average.",
                                     sonde_read_seconds(waited).text, 100 * spot.weight / waited,
                                     sonde_read_seconds(each).text);
    finding->advice = sonde_strdup(
        each < sonde_limits.brief_barrier
            ? "The pieces of work are too small for a barrier each: merge parallel loops, add "
              "nowait, or use fewer threads and more ranks."
            : "Share the work before the barrier evenly, as with schedule(dynamic) or "
              "schedule(guided). --view openmp --by thread shows who has most.");
}

static double serial_code(const struct sonde_rank *rank, const struct sonde_rank_facts *facts)
{
    return fmax(facts->serial - rank->io.in_compute - facts->sum[SONDE_DEVICE_TIME], 0);
}

/* Earlier rules may have taken some of the serial code already. */
static double in_parallel(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                          const void *context)
{
    const struct sonde_inquiry *inquiry = context;
    double left = inquiry->busy[facts - inquiry->survey.ranks];
    double serial = fmin(serial_code(rank, facts), left);
    return serial * (1 - 1 / facts->width);
}

void sonde_find_serial_code(struct sonde_inquiry *inquiry, struct sonde_finding *finding)
{
    const struct sonde_survey *survey = &inquiry->survey;
    const struct sonde_run *run = survey->run;
    double lost = sonde_take_computing(inquiry, in_parallel, inquiry);
    if (!sonde_is_notable(inquiry, lost))
        return;
    double serial = 0, width = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        serial += serial_code(&run->ranks[i], &survey->ranks[i]) / (double)run->rank_count;
        width = fmax(width, survey->ranks[i].width);
    }
    struct sonde_spot spot = sonde_heaviest(survey, survey->by_node[SONDE_SERIAL_TIME]);
    struct sonde_words name = sonde_caller_at(run, spot.node);
    finding->lost = lost;
    finding->node = spot.node;
    finding->title = sonde_format("Serial code%s%s leaves OpenMP threads idle",
                                  spot.node ? " in " : "", spot.node ? name.text : "");
    finding->evidence = sonde_format(
        "For %s, one thread of %.0f works alone outside any parallel region; %s of that is in %s.",
        sonde_read_seconds(serial).text, width,
        sonde_read_seconds(spot.node ? fmin(spot.weight / (double)run->rank_count, serial) : serial)
            .text,
        name.text);
    finding->advice =
        sonde_format("Put that code into a parallel region%s.",
                     run->uses_mpi ? ", or run more ranks with fewer threads each" : "");
}
