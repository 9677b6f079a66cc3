/* The parts of `sonde cc`. */
#ifndef SONDE_CLI_CC_H
#define SONDE_CLI_CC_H

#include "analysis/symbol_ranges.h"
#include "base/filter.h"

/* A command line. It ends with NULL once it has a word; the words are not its own. */
struct sonde_words {
    const char **items;
    size_t count;
};

void sonde_words_add(struct sonde_words *words, const char *word);

/* What a compiler's arguments ask for. */
struct sonde_cc_job {
    struct sonde_words arguments; /* with the words of response files in their place */
    struct sonde_words texts;     /* of those files, which the job owns */
    struct sonde_words sources;   /* in C, C++ or Fortran */
    const char *output;           /* NULL for the compiler's default */
    bool has_inputs;
    bool makes_object, makes_text; /* with neither, it links */
    bool partial_link;
    bool chooses_language; /* with -x */
    bool debug_info, openmp, lto, narrow, pipes;
};

struct sonde_cc_job sonde_cc_read_job(char **arguments);
void sonde_cc_free_job(struct sonde_cc_job *job);

/* Adds a word to the job's arguments, or for "@FILE" the words in that file. */
void sonde_cc_add_argument(struct sonde_cc_job *job, const char *word);

/* How a compiler can be made to call hooks. */
enum sonde_cc_method {
    SONDE_CC_BARE_HOOKS,     /* GCC on x86-64, after inlining */
    SONDE_CC_AFTER_INLINING, /* Clang */
    SONDE_CC_BEFORE_INLINING,
};

/* Asks the compiler, or the wrapper of one, what it is. */
enum sonde_cc_method sonde_cc_choose_method(const struct sonde_words *compiler);

/* Runs a command. Returns its status as a shell would; 127, with a message, if it cannot start. */
int sonde_cc_run(const struct sonde_words *command);

/* A place in a binary is an address. In an object file it also names the section. */
uint64_t sonde_object_place(size_t section, uint64_t offset);

/* Adds the places of the functions that the filter excludes, and of those that compilers make of
 * OpenMP constructs. */
bool sonde_find_excluded(const char *path, const struct sonde_filter *filter,
                         struct sonde_symbol_ranges *places, struct sonde_error *error);

/* Removes the calls of hooks from those functions, in an object file or in a binary that has kept
 * its relocations. Any other file, and a missing one, is left alone. */
bool sonde_strip_hooks(const char *path, const struct sonde_filter *filter,
                       struct sonde_error *error);

#endif
