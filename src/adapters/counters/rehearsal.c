#include "adapters/counters/rehearsal.h"

#include "adapters/counters/sources/perf_sampling.h"
#include "base/suggest.h"

#include <string.h>

static struct sonde_options rehearsed;

struct check {
    void (*warn)(const char *sentence);
    struct sonde_error *error;
    bool failed;
};

static void offer(void *suggestion, const char *name, const char *about, const char *problem)
{
    (void)about;
    (void)problem;
    sonde_suggest(suggestion, name);
}

/* A name without a source may also be a misspelt source, alone or before a colon. */
static void suggest(const struct sonde_counter_choice *choice, struct sonde_suggestion *suggestion)
{
    const struct sonde_counter_source *const *source;
    for (source = sonde_counter_sources; *source; source++) {
        if (!choice->source)
            sonde_suggest(suggestion, (*source)->name);
        if ((*source)->list &&
            (choice->source ? choice->source == *source : !(*source)->needs_prefix))
            (*source)->list(offer, suggestion);
    }
    if (choice->source || suggestion->hint[0])
        return;
    struct sonde_error prefix;
    sonde_fail(&prefix, "%.*s", (int)strcspn(choice->name, ":"), choice->name);
    suggestion->typed = prefix.text;
    for (source = sonde_counter_sources; *source; source++)
        sonde_suggest(suggestion, (*source)->name);
    suggestion->typed = choice->name;
}

static void judge(void *context, const struct sonde_counter_choice *choice)
{
    struct check *check = context;
    struct sonde_error sentence;
    if (choice->result == SONDE_OPENED || check->failed)
        return;
    sonde_choice_explain(choice, &sentence);
    if (choice->result == SONDE_OPEN_UNAVAILABLE) {
        if (check->warn)
            check->warn(sentence.text);
        return;
    }
    check->failed = true;
    *check->error = sentence;
    if (choice->error.text[0])
        return;
    struct sonde_suggestion suggestion = {.typed = choice->name};
    suggest(choice, &suggestion);
    sonde_fail(check->error, "%s%s", sentence.text,
               suggestion.hint[0] ? suggestion.hint : "; 'sonde doctor --counters' lists them");
}

bool sonde_counters_check(const struct sonde_options *options, void (*warn)(const char *sentence),
                          struct sonde_error *error)
{
    struct check check = {warn, error, false};
    rehearsed = *options;
    sonde_counters_select(options, judge, &check);
    struct sonde_perf_sampling sampling;
    return !check.failed &&
           (!options->sample_counter || sonde_perf_sampling_find(options->sample_counter, &sampling,
                                                                 error) != SONDE_OPEN_UNKNOWN);
}

void sonde_counters_list(const struct sonde_counter_source *source, sonde_offer_visitor *visit,
                         void *context)
{
    sonde_options_load(&rehearsed, NULL, NULL);
    if (source->list)
        source->list(visit, context);
}

/* What source.h offers, for a process that has no record. */

const struct sonde_options *sonde_counters_options(void)
{
    return &rehearsed;
}

struct sonde_counter *sonde_counter_define(const struct sonde_counter_info *info)
{
    (void)info;
    return NULL;
}

void sonde_counter_put(struct sonde_counter_reading *reading, struct sonde_counter *counter,
                       uint64_t raw)
{
    (void)reading, (void)counter, (void)raw;
}

void sonde_counter_put_real(struct sonde_counter_reading *reading, struct sonde_counter *counter,
                            double raw)
{
    (void)reading, (void)counter, (void)raw;
}

void sonde_counter_put_at(struct sonde_counter *counter, uint64_t ticks,
                          union sonde_counter_raw raw)
{
    (void)counter, (void)ticks, (void)raw;
}

void sonde_counter_fail(struct sonde_counter *counter, const char *cause)
{
    (void)counter, (void)cause;
}

void sonde_counter_mark_estimated(struct sonde_counter *counter)
{
    (void)counter;
}

void sonde_counters_warn(const char *sentence)
{
    (void)sentence;
}

void sonde_counters_finish_at_exit(const struct sonde_counter_source *source)
{
    (void)source;
}

bool sonde_counters_lead_host(void)
{
    return false;
}

const struct sonde_rec_header *sonde_counters_process(void)
{
    return NULL;
}

uint64_t sonde_counter_ticks(void)
{
    return 0;
}

void *sonde_counters_symbol(const char *name)
{
    (void)name;
    return NULL;
}
