/* What the rules share. The run is taken to last as long as its busiest rank computes, plus that
 * rank's communication. Each rule in turn takes from these what its remedy would remove, so that no
 * second is claimed twice. rules.c has their order and their thresholds. */
#ifndef SONDE_VIEWS_FINDINGS_RULES_H
#define SONDE_VIEWS_FINDINGS_RULES_H

#include "views/findings/findings.h"
#include "views/findings/survey.h"

/* rules.c explains each. */
extern const struct sonde_limits {
    double least_seconds, ragged_end, off_cpu;
    double many_messages, message_cost;
    double many_polls;
    double alike, one_function;
    double saturated, brief_barrier;
    double tcp_message_cost, tcp_bytes_per_second, network_error_cost;
    double busy_device;
} sonde_limits;

struct sonde_inquiry {
    struct sonde_survey survey;
    bool ignore_trace;
    bool comparable; /* the ranks' times cover the same stretch of one job, without a hang */
    bool crowded;    /* threads lack cores, so their waits for each other say nothing more */
    bool saturated;  /* and their work fills the CPUs, so that those of ranks say nothing either */
    bool polls_busily;

    double *busy;         /* by index of rank: what is left of its computing */
    double communication; /* what is left of the busiest rank's */
    double scale;         /* of both: what is left once every thread has a core */
    double least;         /* that the rule at hand must win */

    struct sonde_error *error;
    bool failed;
};

/* Leaves `finding` zeroed, or sets all of it but `rule`. */
typedef void sonde_rule(struct sonde_inquiry *inquiry, struct sonde_finding *finding);

sonde_rule sonde_find_crowding, sonde_find_overhead, sonde_find_small_io, sonde_find_locks,
    sonde_find_barrier_waits, sonde_find_serial_code, sonde_find_idle_device, sonde_find_slow_rank,
    sonde_find_imbalance, sonde_find_wrong_transport, sonde_find_network_errors, sonde_find_polling,
    sonde_find_tiny_messages, sonde_find_late_ranks, sonde_find_shared_cores, sonde_find_transfers;

/* The seconds of a rank's computing that a remedy would remove. */
typedef double sonde_saving(const struct sonde_rank *rank, const struct sonde_rank_facts *facts,
                            const void *context);

/* Each takes time out of what is left, and returns the wall time that this wins. */
double sonde_take_computing(struct sonde_inquiry *inquiry, sonde_saving *saving,
                            const void *context);
double sonde_take_communication(struct sonde_inquiry *inquiry, double time);

/* Whether threads were so often off the CPU that other programs may have had their cores. */
bool sonde_lacked_cores(const struct sonde_survey *survey);

/* The part of the span in which no rank can have been computing. */
double sonde_standstill(const struct sonde_survey *survey);

static inline bool sonde_is_notable(const struct sonde_inquiry *inquiry, double time)
{
    return time >= inquiry->least;
}

/* Words for a sentence. Being values, they need no freeing. */
struct sonde_words {
    char text[160];
};

/* The node's function without parameters; and that of the program's code which answers for it, or
 * of the nearest caller whose name tells the user something. */
struct sonde_words sonde_name_at(const struct sonde_run *run, uint32_t node);
struct sonde_words sonde_caller_at(const struct sonde_run *run, uint32_t node);

static inline struct sonde_reading sonde_read_number(double count)
{
    return sonde_read_count(count > 0 && count < 0x1p63 ? (uint64_t)(count + 0.5) : 0);
}

static inline struct sonde_reading sonde_read_size(double bytes)
{
    return sonde_read_bytes(bytes > 0 && bytes < 0x1p63 ? (uint64_t)(bytes + 0.5) : 0);
}

#endif
