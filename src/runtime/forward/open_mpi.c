/* Open MPI passes to other hosts only the variables that -x flags or the parameter
 * mca_base_env_list name, and refuses to have both. So sonde uses the one that the user does. */
#include "base/alloc.h"
#include "base/file.h"
#include "runtime/forward/forward.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIST "mca_base_env_list"
#define VARIABLE_PREFIX "OMPI_MCA_"

/* In a line such as `NAME = VALUE` or `--mca NAME "VALUE"`, which it cuts. */
static char *value_in_line(char *line, const char *name)
{
    char *value = line[strspn(line, " \t")] == '#' ? NULL : strstr(line, name);
    size_t gap = value ? strspn(value + strlen(name), " \t=") : 0;
    if (!gap)
        return NULL;
    bool is_flag = line[strspn(line, " \t")] == '-';
    value += strlen(name) + gap;
    if (*value == '"' || *value == '\'') {
        const char quote[] = {*value++, '\0'};
        return strsep(&value, quote);
    }
    size_t length = strcspn(value, is_flag ? " \t\r\n" : "\r\n");
    while (length && strchr(" \t", value[length - 1]))
        length--;
    value[length] = '\0';
    return value;
}

static char *value_in_file(const char *path, const char *name)
{
    FILE *file = fopen(path, "re");
    char *found = NULL;
    char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        const char *value = value_in_line(line, name);
        if (value) {
            free(found);
            found = sonde_strdup(value);
        }
    }
    free(line);
    if (file)
        fclose(file);
    return found;
}

/* Frees `paths`, which has commas. */
static char *value_in_files(char *paths, const char *name)
{
    char *found = NULL;
    for (char *rest = paths; rest && !found;)
        found = value_in_file(strsep(&rest, ","), name);
    free(paths);
    return found;
}

/* The user's own file, and that of the install. */
static char *usual_files(const char *launcher)
{
    const char *chosen = getenv(VARIABLE_PREFIX "mca_base_param_files");
    const char *home = getenv("HOME");
    int folder = (int)(sonde_path_base(launcher) - launcher);
    bool is_system = !strncmp(launcher, "/usr/bin/", strlen("/usr/bin/"));
    if (chosen)
        return sonde_strdup(chosen);
    return sonde_format("%s/.openmpi/mca-params.conf,%.*s../etc/openmpi-mca-params.conf%s",
                        home ? home : "", folder, launcher,
                        is_system ? ",/etc/openmpi/openmpi-mca-params.conf" : "");
}

/* The place of a parameter's value on the command line, or NULL. */
static char **find_argument(char **words, const char *name)
{
    for (; words[0] && words[1] && words[2]; words++) {
        if (sonde_is_option(words[0], " mca gmca omca gomca ") && !strcmp(words[1], name))
            return words + 2;
    }
    return NULL;
}

/* Wherever it is set, in Open MPI's order of precedence. To be freed; NULL if it is not set. */
static char *parameter(const struct sonde_forwarding *forwarding, const char *name)
{
    char **words = forwarding->given;
    char **argument = find_argument(words, name);
    char *variable = sonde_format(VARIABLE_PREFIX "%s", name);
    const char *given = argument ? *argument : getenv(variable);
    free(variable);
    char *found = given ? sonde_strdup(given) : NULL;
    size_t options = sonde_count_options(words);
    for (size_t i = 0; !found && i + 1 < options; i++) {
        if (sonde_is_option(words[i], " tune am "))
            found = value_in_files(sonde_strdup(words[i + 1]), name);
    }
    return found ? found : value_in_files(usual_files(forwarding->launcher), name);
}

static void extend_list(const struct sonde_forwarding *forwarding, const char *list)
{
    char *delimiter = parameter(forwarding, LIST "_delimiter");
    char *longer = sonde_forward_list(forwarding, list, delimiter ? delimiter : ";", true);
    char **argument = find_argument(forwarding->given, LIST);
    if (argument)
        *argument = sonde_strdup(longer);
    else
        setenv(VARIABLE_PREFIX LIST, longer, 1);
    free(longer);
    free(delimiter);
}

/* Each program of the job has flags of its own. */
static void add_flags(struct sonde_forwarding *forwarding, char **words)
{
    size_t options = sonde_count_options(words);
    for (size_t i = 0; i + 1 < options; i++) {
        if (!strcmp(words[i], "-x"))
            words[i + 1] = sonde_forward_assignment(forwarding, words[i + 1]);
    }
    for (size_t i = 0; i < forwarding->names.count; i++) {
        if (sonde_options_name(words, " x ", forwarding->names.items[i]))
            continue;
        sonde_words_add(&forwarding->line, "-x");
        sonde_words_add(&forwarding->line, forwarding->names.items[i]);
    }
}

void sonde_forward_open_mpi(struct sonde_forwarding *forwarding)
{
    char *list = parameter(forwarding, LIST);
    if (list)
        extend_list(forwarding, list);
    for (char **word = forwarding->given; *word; word++) {
        if (!list && (word == forwarding->given || !strcmp(word[-1], ":")))
            add_flags(forwarding, word);
        sonde_words_add(&forwarding->line, *word);
    }
    free(list);
}
