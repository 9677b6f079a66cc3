/* The values that several commands take alike. */
#include "cli/args.h"

#include <ctype.h>
#include <stdlib.h>

void sonde_args_take_run(struct sonde_args *args, const char **run)
{
    if (*run)
        sonde_args_refuse(args, "%s reads one run, but '%s' is a second", args->argv[0],
                          args->value);
    *run = args->value;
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
