/* The rows behind struct sonde_options, for code that treats all options alike. Never calls
 * malloc. */
#ifndef SONDE_BASE_OPTION_TABLE_H
#define SONDE_BASE_OPTION_TABLE_H

#include "base/diag.h"
#include "base/options.h"

#include <limits.h>
#include <stddef.h>

enum sonde_option_type {
    SONDE_OPTION_TEXT,   /* const char * */
    SONDE_OPTION_SWITCH, /* bool; as an option it takes no value */
    SONDE_OPTION_NUMBER, /* uint64_t */
    SONDE_OPTION_SIZE,   /* uint64_t, with an optional K, M or G */
    SONDE_OPTION_CHOICE, /* an enum: one of `words` */
    SONDE_OPTION_SET,    /* uint32_t: a list of `words` */
    SONDE_OPTION_ADD,    /* the same, added to the field */
    SONDE_OPTION_REMOVE, /* the same, taken from the field */
};

struct sonde_option_word {
    const char *name; /* NULL ends a list */
    uint32_t value;
};

struct sonde_option {
    const char *name;
    char letter; /* or 0 */
    enum sonde_option_type type;
    size_t offset;       /* in struct sonde_options */
    const char *value;   /* what help calls the value; NULL for a switch */
    const char *initial; /* the default, as a user would write it; NULL for zero */
    const char *help;
    const struct sonde_option_word *words;
    uint64_t least, most; /* of a number or a size, unless `most` is 0 */
    bool (*check)(const char *text, struct sonde_error *error); /* of a text, or NULL */
    const char *heading; /* of the group in the help that starts with this row, or NULL */
};

/* Another tool's variable. The rows are applied in order. */
struct sonde_foreign_variable {
    const char *name;
    /* NULL for a variable that only outputs look at. */
    bool (*apply)(struct sonde_options *options, const char *value, struct sonde_error *error);
    const char *help;
};

/* Both end with a row whose name is NULL. */
extern const struct sonde_option sonde_option_table[];
extern const struct sonde_foreign_variable sonde_foreign_variables[];

/* NULL if there is none. */
const struct sonde_option *sonde_option_named(const char *name);

enum {
    SONDE_VARIABLE_SIZE = 64
};

/* Gives the name of the option's variable, and returns it. */
const char *sonde_option_variable(const struct sonde_option *option,
                                  char name[SONDE_VARIABLE_SIZE]);

void sonde_options_default(struct sonde_options *options);

/* On failure `options` is unchanged, and the message does not name the option. */
bool sonde_option_parse(const struct sonde_option *option, const char *text,
                        struct sonde_options *options, struct sonde_error *error);

/* Writes the option's value so that sonde_option_parse reads it back. */
void sonde_option_format(const struct sonde_option *option, const struct sonde_options *options,
                         char text[PATH_MAX]);

/* Reads names separated by blanks, commas, colons or semicolons, in any case. "~NAME" takes a name
 * out again; "all" and "none" mean what they say. */
bool sonde_option_parse_set(const struct sonde_option_word *words, const char *text, uint32_t *set,
                            struct sonde_error *error);

/* Lists the words that lie within `set`, with commas between them. */
void sonde_option_format_set(const struct sonde_option_word *words, uint32_t set, char *text,
                             size_t size);

#endif
