#include "base/option_table.h"
#include "cli/args.h"
#include "cli/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPTIONS = 64
};

/* tools/make_manual.py takes the words in brackets for the completion. */
static void describe(const struct sonde_option *option, char *text, size_t size)
{
    char words[512] = "";
    if (option->words)
        sonde_option_format_set(option->words, UINT32_MAX, words, sizeof words);
    size_t length = (size_t)snprintf(text, size, "%s", option->help);
    char *rest = NULL;
    for (char *word = strtok_r(words, ",", &rest); word && length < size;
         word = strtok_r(NULL, ",", &rest))
        length += (size_t)snprintf(text + length, size - length, "%s%s%s",
                                   word == words ? " (" : ", ", word, *rest ? "" : ")");
    if (option->initial && length < size)
        snprintf(text + length, size - length, ". Default: %s", option->initial);
}

static void print_markdown(void)
{
    puts("# Options\n\n"
         "<!-- Made by `sonde run --help-markdown` from src/base/option_table.c and "
         "option_foreign.c. -->\n\n"
         "An option of `sonde run` beats its variable, which beats another tool's variable.\n"
         "A switch's variable is `1` or `0`. Sizes take K, M or G. Lists have commas, and may\n"
         "use `all`, `none` and `~NAME`.");
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        char variable[SONDE_VARIABLE_SIZE];
        char help[1024];
        describe(option, help, sizeof help);
        if (option->heading)
            printf("\n## %s\n", option->heading);
        if (option->heading || option == sonde_option_table)
            puts("\n| Option | Variable | Meaning |\n|---|---|---|");
        fputs("| ", stdout);
        if (option->letter)
            printf("`-%c`, ", option->letter);
        printf("`--%s%s%s` | `%s` | %s |\n", option->name, option->value ? " " : "",
               option->value ? option->value : "", sonde_option_variable(option, variable), help);
    }
    puts("\n## Variables without an option\n\n| Variable | Meaning |\n|---|---|\n"
         "| `SONDE_LIBRARY` | Another `libsonde.so` for the command to use |\n"
         "| `SONDE_DEBUG_PATH` | Directories with separate debug files, for reports |\n"
         "| `SONDE_SYSFS` | A directory that counters read in place of `/sys` |");
    puts("\n## Other tools' variables\n\n| Variable | Meaning |\n|---|---|");
    for (const struct sonde_foreign_variable *row = sonde_foreign_variables; row->name; row++)
        printf("| `%s` | %s |\n", row->name, row->help);
}

static const struct sonde_syntax *syntax(void)
{
    static char helps[MOST_OPTIONS][1024];
    static const char *headings[MOST_OPTIONS];
    static struct sonde_flag flags[MOST_OPTIONS];
    static struct sonde_syntax result = {
        .usage = "run [OPTIONS] [--] COMMAND...",
        .about = "Runs COMMAND, measures it, and prints a summary on standard error. It works\n"
                 "outside the launcher, inside it, and with none. Each option is also a\n"
                 "variable: --sync-time is SONDE_SYNC_TIME=1.",
        .flags = flags,
        .headings = headings,
    };
    for (size_t i = 0; i < MOST_OPTIONS && sonde_option_table[i].name; i++) {
        const struct sonde_option *option = &sonde_option_table[i];
        describe(option, helps[i], sizeof helps[i]);
        flags[i] = (struct sonde_flag){option->name, option->letter, option->value, helps[i]};
        headings[i] = option->heading;
        result.flag_count = i + 1;
    }
    return &result;
}

static void keep_our_complaint(void *error, const char *message, bool is_ours)
{
    if (is_ours)
        sonde_fail(error, "%s", message);
}

/* Variables that were set already are rewritten too, or SONDE_DISABLE would undo --enable. */
static void export_options(const struct sonde_options *options, const bool given[MOST_OPTIONS])
{
    for (size_t i = 0; sonde_option_table[i].name; i++) {
        char variable[SONDE_VARIABLE_SIZE];
        char value[PATH_MAX];
        const char *old = getenv(sonde_option_variable(&sonde_option_table[i], variable));
        sonde_option_format(&sonde_option_table[i], options, value);
        if (given[i] || (old && *old && strcmp(old, value) != 0))
            setenv(variable, value, 1);
    }
}

int sonde_run_parse(int argc, char **argv, struct sonde_run_request *request,
                    struct sonde_error *error)
{
    if (argc == 2 && !strcmp(argv[1], "--help-markdown")) {
        print_markdown();
        return SONDE_EXIT_OK;
    }
    error->text[0] = '\0';
    sonde_options_load(&request->options, keep_our_complaint, error);
    bool given[MOST_OPTIONS] = {false};
    struct sonde_args args = {.syntax = syntax(), .argc = argc, .argv = argv};
    while (sonde_args_try_next(&args, error) && args.found != SONDE_OPERAND) {
        const struct sonde_option *option = &sonde_option_table[args.found];
        struct sonde_error cause;
        given[args.found] = true;
        if (!sonde_option_parse(option, option->value ? args.value : "1", &request->options,
                                &cause))
            sonde_fail(error, "--%s: %s", option->name, cause.text);
    }
    if (args.stop)
        return args.status;
    if (!error->text[0] && args.found != SONDE_OPERAND)
        sonde_fail(error, "no command to run; try 'sonde run mpirun -n 2 ./app'");
    if (error->text[0])
        return SONDE_EXIT_USAGE;
    export_options(&request->options, given);
    request->command = argv + args.position;
    return SONDE_EXIT_OK;
}
