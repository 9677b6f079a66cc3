/* The values that several commands take alike. */
#include "cli/args.h"

#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CHOICES_LISTED = 8
};

void sonde_args_take_run(struct sonde_args *args, const char **run)
{
    if (*run)
        sonde_args_refuse(args, "%s reads one run, but '%s' is a second", args->argv[0],
                          args->value);
    *run = args->value;
}

bool sonde_args_need_run(struct sonde_args *args, const char *run)
{
    if (!args->stop && !run)
        sonde_args_refuse(args, "no run directory given; see 'sonde %s --help'", args->argv[0]);
    return !args->stop;
}

void sonde_args_take_ranks(struct sonde_args *args, struct sonde_rank_list *ranks)
{
    struct sonde_error error;
    if (!sonde_rank_list_parse(ranks, args->value, &error))
        sonde_args_refuse(args, "--ranks: %s", error.text);
}

void sonde_args_take_top(struct sonde_args *args, size_t *top)
{
    char *end = NULL;
    *top = strtoul(args->value, &end, 10);
    if (!isdigit((unsigned char)args->value[0]) || *end || !*top)
        sonde_args_refuse(args, "--top needs a number from 1, not '%s'", args->value);
}

static const char *name_of(const void *rows, size_t row_size, size_t row)
{
    return *(const char *const *)((const char *)rows + row * row_size);
}

static void refuse_with_list(struct sonde_args *args, const char *flag, const void *rows,
                             size_t row_size, size_t count)
{
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(list);
        const char *joint = i + 1 < count ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", i ? joint : "",
                 name_of(rows, row_size, i));
    }
    sonde_args_refuse(args, "--%s takes %s, not '%s'", flag, list, args->value);
}

size_t sonde_args_take_choice(struct sonde_args *args, const void *rows, size_t row_size)
{
    struct sonde_suggestion suggestion = {.typed = args->value};
    size_t count = 0;
    for (const char *name; (name = name_of(rows, row_size, count)); count++) {
        if (strcmp(name, args->value) == 0)
            return count;
        sonde_suggest(&suggestion, name);
    }
    const char *flag = args->syntax->flags[args->found].name;
    if (suggestion.hint[0])
        sonde_args_refuse(args, "unknown value '%s' for --%s%s", args->value, flag,
                          suggestion.hint);
    else if (count > MOST_CHOICES_LISTED)
        sonde_args_refuse(args, "unknown value '%s' for --%s; see 'sonde %s --help'", args->value,
                          flag, args->argv[0]);
    else
        refuse_with_list(args, flag, rows, row_size, count);
    return 0;
}
