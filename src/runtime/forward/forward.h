/* Makes a launcher that runs under `sonde run` hand sonde's variables to every rank. This happens
 * inside the launcher, before its main, so it also serves a launcher that a script starts. No
 * measured process runs this code, so it may allocate, and exec frees what it does. */
#ifndef SONDE_RUNTIME_FORWARD_FORWARD_H
#define SONDE_RUNTIME_FORWARD_FORWARD_H

#include <stdbool.h>
#include <stddef.h>

struct sonde_words {
    char **items;
    size_t count;
};

struct sonde_forwarding {
    const char *launcher;     /* its file */
    const char *preload;      /* sonde's own part of LD_PRELOAD */
    struct sonde_words names; /* the variables that ranks need; all are set */
    char **given;             /* the launcher's arguments, after its name */
    struct sonde_words line;  /* the new command line, which has the name already */
};

/* variables.c */

void sonde_words_add(struct sonde_words *words, const char *word);

/* Fills in `names`. */
void sonde_forward_find_names(struct sonde_forwarding *forwarding);

/* The user's `value` for a variable, with sonde's part before it where both need that variable. */
char *sonde_forward_value(const struct sonde_forwarding *forwarding, const char *name,
                          const char *value);

/* The same for NAME=VALUE. Other text stays as it is. */
char *sonde_forward_assignment(const struct sonde_forwarding *forwarding, const char *text);

/* The same for each item of a list, and with `complete` the names that it lacks at its end. */
char *sonde_forward_list(const struct sonde_forwarding *forwarding, const char *list,
                         const char *separator, bool complete);

/* options.c */

/* Whether `word` is an option, with one dash or two, and one of the blank-separated `names`. */
bool sonde_is_option(const char *word, const char *names);

/* How many of the words are the launcher's own, before the program, a colon or the end. */
size_t sonde_count_options(char **words);

/* Whether one of the options `flags`, among those words, is followed by `variable`. */
bool sonde_options_name(char **words, const char *flags, const char *variable);

/* Each of these completes `line`, and may change the environment. */
void sonde_forward_open_mpi(struct sonde_forwarding *forwarding);
void sonde_forward_hydra(struct sonde_forwarding *forwarding);
void sonde_forward_slurm(struct sonde_forwarding *forwarding);

#endif
