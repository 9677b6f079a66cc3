/* Passes on a run's warnings where an output has no place for them. */
#ifndef SONDE_ANALYSIS_WARNINGS_H
#define SONDE_ANALYSIS_WARNINGS_H

#include "analysis/letter.h"
#include "analysis/run.h"

/* Prints them on standard error, from the one with the index `first`. */
static inline void sonde_run_say_warnings(const struct sonde_run *run, size_t first)
{
    for (size_t i = first; i < run->warning_count; i++)
        sonde_say("warning: %s", run->warnings[i]);
}

/* From a member of a team to its leader, likewise. They come last in a letter. */
static inline void sonde_letter_put_warnings(struct sonde_letter *letter,
                                             const struct sonde_run *run, size_t first)
{
    for (size_t i = first; i < run->warning_count; i++)
        sonde_letter_put_text(letter, run->warnings[i]);
}

static inline void sonde_letter_take_warnings(struct sonde_letter *letter, struct sonde_run *run)
{
    for (const char *text; *(text = sonde_letter_take_text(letter));)
        sonde_run_warn(run, "%s", text);
}

#endif
