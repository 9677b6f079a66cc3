/* The command-line parser that all commands share. It takes --name VALUE, --name=VALUE, -n VALUE,
 * -nVALUE and "--", answers --help, and suggests a name for one that is misspelt.
 *
 *     struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
 *     while (sonde_args_next(&args)) {
 *         switch (args.found) { case SONDE_OPERAND: ...; case FLAG_VIEW: ... args.value ... }
 *     }
 *     if (args.stop)
 *         return args.status;
 */
#ifndef SONDE_CLI_ARGS_H
#define SONDE_CLI_ARGS_H

#include "analysis/rank_list.h"
#include "base/diag.h"

#include <stddef.h>

enum sonde_exit {
    SONDE_EXIT_OK,
    SONDE_EXIT_FAILURE,
    SONDE_EXIT_USAGE,
};

struct sonde_flag {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
};

struct sonde_syntax {
    const char *usage; /* such as "report RUN [OPTIONS]" */
    const char *about;
    const struct sonde_flag *flags;
    size_t flag_count;
    /* NULL, or for each flag the heading of a group that it starts in the help, or else NULL. */
    const char *const *headings;
    void (*more_help)(void); /* prints what follows the options; may be NULL */
};

enum {
    SONDE_OPERAND = -1
};

struct sonde_args {
    const struct sonde_syntax *syntax;
    int argc;
    char **argv; /* argv[0] is the command's name */

    int found;         /* an index into the flags, or SONDE_OPERAND */
    const char *value; /* the flag's value, or the operand */
    int position;      /* the last element of argv that was used */
    bool only_operands;

    bool stop;  /* help was shown or a mistake reported: exit with `status` */
    int status; /* enum sonde_exit */
};

/* Moves to the next flag or operand. Returns false at the end, and when `stop` is set. */
bool sonde_args_next(struct sonde_args *args);

/* Like sonde_args_next, but leaves a mistake (status SONDE_EXIT_USAGE) to the caller to show. */
bool sonde_args_try_next(struct sonde_args *args, struct sonde_error *error);

/* Reports a mistake in the arguments and sets `stop`. Returns SONDE_EXIT_USAGE. */
int sonde_args_refuse(struct sonde_args *args, const char *format, ...) SONDE_PRINTF(2, 3);

/* Each takes the value at hand, or refuses it. The first is for a command that has one operand. */
void sonde_args_take_run(struct sonde_args *args, const char **run);
void sonde_args_take_ranks(struct sonde_args *args, struct sonde_rank_list *ranks);
void sonde_args_take_top(struct sonde_args *args, size_t *top);

/* Returns the index of the row that the value names, or 0 after refusing it. A row is, or starts
 * with, its name; a name of NULL ends the table. */
size_t sonde_args_take_choice(struct sonde_args *args, const void *rows, size_t row_size);

/* After the last argument: refuses if no run was among them. Returns whether all is well. */
bool sonde_args_need_run(struct sonde_args *args, const char *run);

/* Prints one entry of a help text on standard output, with `text` wrapped in a second column. */
void sonde_help_entry(const char *term, const char *text);

/* From now on an entry is one line: a tab, the term, a tab and the text. The manual pages and the
 * completion are made from that form. */
void sonde_help_use_tabs(void);

#endif
