/* srun passes the whole environment on, unless --export or a variable lists what to pass. */
#include "base/alloc.h"
#include "runtime/forward/forward.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define OPTION "--export="

static char *extend(const struct sonde_forwarding *forwarding, const char *list)
{
    bool has_all = !strcasecmp(list, "ALL") || !strncasecmp(list, "ALL,", strlen("ALL,"));
    bool is_empty = !strcasecmp(list, "NONE") || !strcasecmp(list, "NIL");
    return sonde_forward_list(forwarding, is_empty ? "" : list, ",", !has_all);
}

static void extend_variable(const struct sonde_forwarding *forwarding, const char *name)
{
    const char *list = getenv(name);
    if (!list)
        return;
    char *longer = extend(forwarding, list);
    setenv(name, longer, 1);
    free(longer);
}

void sonde_forward_slurm(struct sonde_forwarding *forwarding)
{
    char **words = forwarding->given;
    size_t options = sonde_count_options(words);
    extend_variable(forwarding, "SLURM_EXPORT_ENV"); /* `sbatch --export` sets it */
    extend_variable(forwarding, "SRUN_EXPORT_ENV");
    for (size_t i = 0; words[i]; i++) {
        if (i < options && !strncmp(words[i], OPTION, strlen(OPTION))) {
            char *list = extend(forwarding, words[i] + strlen(OPTION));
            words[i] = sonde_format(OPTION "%s", list);
            free(list);
        } else if (i + 1 < options && !strcmp(words[i], "--export")) {
            words[i + 1] = extend(forwarding, words[i + 1]);
        }
        sonde_words_add(&forwarding->line, words[i]);
    }
}
