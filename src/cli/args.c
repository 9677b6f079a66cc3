#include "cli/args.h"

#include "base/suggest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 26,
    HELP_WIDTH = 80
};

static bool help_has_tabs;

void sonde_help_use_tabs(void)
{
    help_has_tabs = true;
}

void sonde_help_entry(const char *term, const char *text)
{
    if (help_has_tabs) {
        printf("\t%s\t%s\n", term, text);
        return;
    }
    int column = printf("  %s", term);
    for (int gap = 2; *text; gap = 1) {
        int length = (int)strcspn(text, " ");
        if (column + gap + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int blanks = column + gap < HELP_COLUMN ? HELP_COLUMN - column : gap;
        column += printf("%*s%.*s", blanks, "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_help(const struct sonde_syntax *syntax)
{
    printf("Usage: sonde %s\n\n%s\n\nOptions:\n", syntax->usage, syntax->about);
    sonde_help_entry("-h, --help", "Show this help");
    for (size_t i = 0; i < syntax->flag_count; i++) {
        const struct sonde_flag *flag = &syntax->flags[i];
        if (syntax->headings && syntax->headings[i])
            printf("\n%s:\n", syntax->headings[i]);
        const char letter[] = {'-', flag->letter, ',', '\0'};
        char term[128];
        snprintf(term, sizeof term, "%3s --%s%s%s", flag->letter ? letter : "", flag->name,
                 flag->value ? " " : "", flag->value ? flag->value : "");
        sonde_help_entry(term, flag->help);
    }
    if (syntax->more_help)
        syntax->more_help();
}

/* Returns the flag that `word` names, and in `attached` a value that is part of the word. */
static const struct sonde_flag *find_flag(const struct sonde_syntax *syntax, const char *word,
                                          const char **attached)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < syntax->flag_count; i++) {
        const struct sonde_flag *flag = &syntax->flags[i];
        if (word[1] == '-' && strlen(flag->name) == length - 2 &&
            !strncmp(word + 2, flag->name, length - 2)) {
            *attached = word[length] ? word + length + 1 : NULL;
            return flag;
        }
        if (word[1] == flag->letter) {
            *attached = word[2] ? word + 2 : NULL;
            return flag;
        }
    }
    return NULL;
}

static bool fail_unknown(const struct sonde_args *args, const char *word, struct sonde_error *error)
{
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    struct sonde_suggestion suggestion = {.typed = name + strspn(name, "-"), .prefix = "--"};
    sonde_suggest(&suggestion, "help");
    for (size_t i = 0; i < args->syntax->flag_count; i++)
        sonde_suggest(&suggestion, args->syntax->flags[i].name);
    if (suggestion.hint[0])
        return sonde_fail(error, "unknown option '%s'%s", name, suggestion.hint);
    return sonde_fail(error, "unknown option '%s'; see 'sonde %s --help'", name, args->argv[0]);
}

static bool take_flag(struct sonde_args *args, const char *word, struct sonde_error *error)
{
    const struct sonde_flag *flag = find_flag(args->syntax, word, &args->value);
    if (!flag)
        return fail_unknown(args, word, error);
    args->found = (int)(flag - args->syntax->flags);
    if (!flag->value && args->value)
        return sonde_fail(error, "--%s takes no value", flag->name);
    if (flag->value && !args->value) {
        if (args->position + 1 == args->argc)
            return sonde_fail(error, "%s needs a value (%s)", word, flag->value);
        args->value = args->argv[++args->position];
    }
    return true;
}

static bool stop(struct sonde_args *args, enum sonde_exit status)
{
    args->stop = true;
    args->status = status;
    return false;
}

bool sonde_args_try_next(struct sonde_args *args, struct sonde_error *error)
{
    while (!args->stop && args->position + 1 < args->argc) {
        const char *word = args->argv[++args->position];
        if (args->only_operands || word[0] != '-' || !word[1]) {
            args->found = SONDE_OPERAND;
            args->value = word;
            return true;
        }
        if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
            print_help(args->syntax);
            return stop(args, SONDE_EXIT_OK);
        }
        if (strcmp(word, "--") != 0)
            return take_flag(args, word, error) || stop(args, SONDE_EXIT_USAGE);
        args->only_operands = true;
    }
    return false;
}

bool sonde_args_next(struct sonde_args *args)
{
    struct sonde_error error = {""};
    bool found = sonde_args_try_next(args, &error);
    if (error.text[0])
        sonde_say("%s", error.text);
    return found;
}

int sonde_args_refuse(struct sonde_args *args, const char *format, ...)
{
    struct sonde_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    sonde_say("%s", error.text);
    stop(args, SONDE_EXIT_USAGE);
    return SONDE_EXIT_USAGE;
}
