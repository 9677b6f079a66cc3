#include "cli/score.h"

#include "base/alloc.h"
#include "base/draft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool take_type(struct sonde_score_criteria *criteria, const char *value,
                      struct sonde_error *error)
{
    bool both = !strcmp(value, "both");
    criteria->usr = both || !strcmp(value, "usr");
    criteria->com = both || !strcmp(value, "com");
    return criteria->usr || criteria->com ||
           sonde_fail(error, "the type '%s' is none of usr, com and both", value);
}

static bool take_criterion(struct sonde_score_criteria *criteria, char *name,
                           struct sonde_error *error)
{
    const struct {
        const char *name;
        double *field, unit;
    } numbers[] = {{"bufferpercent", &criteria->share, 0.01},
                   {"bufferabsolute", &criteria->bytes, 1 << 20},
                   {"timepervisit", &criteria->time_per_visit, 1e-6},
                   {"visits", &criteria->visits, 1}};
    char *value = name + strcspn(name, "=");
    if (*value)
        *value++ = '\0';
    if (!strcmp(name, "type"))
        return take_type(criteria, value, error);
    for (size_t i = 0; i < SONDE_COUNT_OF(numbers); i++) {
        if (strcmp(name, numbers[i].name) != 0)
            continue;
        char *end = NULL;
        double number = strtod(value, &end);
        *numbers[i].field = number * numbers[i].unit;
        return (end > value && !*end && number >= 0) ||
               sonde_fail(error, "%s needs a number from 0, not '%s'", name, value);
    }
    return sonde_fail(error,
                      "unknown criterion '%s'; choose from bufferpercent, bufferabsolute, "
                      "timepervisit, visits and type",
                      name);
}

bool sonde_score_criteria_parse(struct sonde_score_criteria *criteria, const char *text,
                                struct sonde_error *error)
{
    *criteria = (struct sonde_score_criteria){.maximal = text && !strcmp(text, "all"),
                                              .share = 0.01,
                                              .time_per_visit = 1e-6,
                                              .usr = true};
    if (!text || criteria->maximal)
        return true;
    char *copy = sonde_strdup(text);
    char *rest = NULL;
    bool good = true;
    for (char *item = strtok_r(copy, ", ", &rest); good && item; item = strtok_r(NULL, ", ", &rest))
        good = take_criterion(criteria, item, error);
    free(copy);
    return good;
}

static bool meets(const struct sonde_score_row *row, const struct sonde_score_criteria *criteria,
                  double all_bytes)
{
    return row->type != SONDE_SCORE_LIB &&
           (row->type == SONDE_SCORE_COM ? criteria->com : criteria->usr) &&
           row->max_rank_bytes >= fmax(criteria->share * all_bytes, criteria->bytes) &&
           (double)row->visits >= criteria->visits &&
           row->time <= criteria->time_per_visit * (double)row->visits;
}

static void write_rule(FILE *out, const struct sonde_score_row *row)
{
    char *pattern = sonde_calloc(2 * strlen(row->mangled) + 3, 1);
    char *name = sonde_printable(row->name);
    sonde_filter_escape(row->mangled, pattern);
    fprintf(out, "    # %s: %s, %s visits, %s\n    MANGLED %s\n", name,
            sonde_score_type_name(row->type), sonde_read_count(row->visits).text,
            sonde_read_seconds(row->time).text, pattern);
    free(name);
    free(pattern);
}

char *sonde_score_filter_text(const struct sonde_score *score,
                              const struct sonde_score_criteria *criteria, size_t *count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = sonde_draft_open(&text, &size);
    fputs("# Made by sonde score, for sonde run --filter and for SCOREP_FILTERING_FILE.\n"
          "SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE\n",
          out);
    *count = 0;
    for (size_t i = SONDE_SCORE_TYPES; i < score->count; i++) {
        const struct sonde_score_row *row = &score->rows[i];
        if (row->is_filterable && *row->mangled &&
            (criteria->maximal || (row->has_filtered && !row->has_kept) ||
             meets(row, criteria, score->rows[SONDE_SCORE_ALL].max_rank_bytes))) {
            write_rule(out, row);
            ++*count;
        }
    }
    fputs("SCOREP_REGION_NAMES_END\n", out);
    sonde_draft_close(out);
    return text;
}
