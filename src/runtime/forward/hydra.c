/* Hydra, the launcher of MPICH and its kin, passes the whole environment on unless it is told
 * otherwise. Of two values that flags give a name, the later holds, and -env beats -genv. */
#include "runtime/forward/forward.h"

#include <stdlib.h>
#include <string.h>

static void merge_own_values(const struct sonde_forwarding *forwarding, char **words, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        if (!sonde_is_option(words[i], " genv env "))
            continue;
        if (strchr(words[i + 1], '='))
            words[i + 1] = sonde_forward_assignment(forwarding, words[i + 1]);
        else if (i + 2 < count)
            words[i + 2] = sonde_forward_value(forwarding, words[i + 1], words[i + 2]);
    }
}

/* Leaves out the variables that the user's options among `words` set. */
static void add_flags(struct sonde_forwarding *forwarding, const char *flag, char **words)
{
    for (size_t i = 0; i < forwarding->names.count; i++) {
        const char *name = forwarding->names.items[i];
        if (sonde_options_name(forwarding->given, " genv ", name) ||
            (words && sonde_options_name(words, " env ", name)))
            continue;
        sonde_words_add(&forwarding->line, flag);
        sonde_words_add(&forwarding->line, name);
        sonde_words_add(&forwarding->line, getenv(name));
    }
}

void sonde_forward_hydra(struct sonde_forwarding *forwarding)
{
    char **part = NULL; /* the words for one program of the job */
    size_t options = 0;
    add_flags(forwarding, "-genv", NULL);
    for (char **word = forwarding->given; *word; word++) {
        if (!part || !strcmp(word[-1], ":")) {
            part = word;
            options = sonde_count_options(part);
            merge_own_values(forwarding, part, options);
        }
        /* In Intel's Hydra these also hold back what -genv gives. */
        if (word < part + options && sonde_is_option(*word, " envnone envlist "))
            add_flags(forwarding, "-env", part);
        sonde_words_add(&forwarding->line, *word);
    }
}
