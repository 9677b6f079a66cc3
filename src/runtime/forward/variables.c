#include "base/alloc.h"
#include "base/option_scorep.h"
#include "base/option_table.h"
#include "base/programs.h"
#include "runtime/forward/forward.h"
#include "runtime/load.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void sonde_words_add(struct sonde_words *words, const char *word)
{
    words->items = (char **)sonde_grow((void *)words->items, words->count, sizeof *words->items);
    words->items[words->count++] = (char *)word;
}

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

/* An install whose path has a blank is preloaded by its libraries' bare names. */
static bool needs_search_path(const struct sonde_forwarding *forwarding)
{
    return forwarding->preload[0] != '/';
}

static bool is_needed(const struct sonde_forwarding *forwarding, const char *name)
{
    for (const struct sonde_foreign_variable *row = sonde_foreign_variables; row->name; row++) {
        if (!strcmp(name, row->name))
            return true;
    }
    return starts_with(name, "SONDE_") || starts_with(name, SONDE_SCOREP_PREFIX) ||
           !strcmp(name, "LD_PRELOAD") || !strcmp(name, "ASAN_OPTIONS") ||
           (!strcmp(name, "LD_LIBRARY_PATH") && needs_search_path(forwarding));
}

void sonde_forward_find_names(struct sonde_forwarding *forwarding)
{
    for (char **entry = environ; *entry; entry++) {
        int length = (int)strspn(*entry, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        char *name = sonde_format("%.*s", length, *entry);
        if ((*entry)[length] == '=' && is_needed(forwarding, name))
            sonde_words_add(&forwarding->names, name);
        else
            free(name);
    }
}

char *sonde_forward_value(const struct sonde_forwarding *forwarding, const char *name,
                          const char *value)
{
    const char *colon = *value ? ":" : "";
    const char *folder = sonde_library_folder();
    if (!strcmp(name, "LD_PRELOAD") && !strstr(value, forwarding->preload))
        return sonde_format("%s%s%s", forwarding->preload, colon, value);
    if (!strcmp(name, "ASAN_OPTIONS"))
        return sonde_format(SONDE_ASAN_OPTION "%s%s", colon, value);
    if (!strcmp(name, "LD_LIBRARY_PATH") && needs_search_path(forwarding))
        return sonde_format("%s:%s/sonde%s%s", folder, folder, colon, value);
    return sonde_strdup(value);
}

char *sonde_forward_assignment(const struct sonde_forwarding *forwarding, const char *text)
{
    char *name = sonde_strdup(text);
    char *equals = strchr(name, '=');
    if (!equals)
        return name;
    *equals = '\0';
    char *value = sonde_forward_value(forwarding, name, equals + 1);
    char *assignment = sonde_format("%s=%s", name, value);
    free(value);
    free(name);
    return assignment;
}

static char *append(char *list, const char *separator, const char *item)
{
    char *longer = sonde_format("%s%s%s", list, *list ? separator : "", item);
    free(list);
    return longer;
}

static bool lists(const char *list, const char *separator, const char *name)
{
    for (const char *item = list; *item; item += strspn(item, separator)) {
        size_t length = strcspn(item, separator);
        if (starts_with(item, name) && (length == strlen(name) || item[strlen(name)] == '='))
            return true;
        item += length;
    }
    return false;
}

char *sonde_forward_list(const struct sonde_forwarding *forwarding, const char *list,
                         const char *separator, bool complete)
{
    char *result = sonde_strdup("");
    char *copy = sonde_strdup(list);
    for (char *rest = copy; rest;) {
        char *item = sonde_forward_assignment(forwarding, strsep(&rest, separator));
        result = append(result, separator, item);
        free(item);
    }
    free(copy);
    for (size_t i = 0; complete && i < forwarding->names.count; i++) {
        if (!lists(list, separator, forwarding->names.items[i]))
            result = append(result, separator, forwarding->names.items[i]);
    }
    return result;
}
