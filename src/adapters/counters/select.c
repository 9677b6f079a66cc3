#include "adapters/counters/select.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_ITEM = 256
};

struct selection {
    sonde_choice_visitor *visit;
    void *context;
};

bool sonde_list_next(const char **list, char *item, size_t size)
{
    static const char separators[] = ", \t\r\n";
    if (!*list)
        return false;
    *list += strspn(*list, separators);
    size_t length = strcspn(*list, separators);
    snprintf(item, size, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static struct sonde_counter_choice try_source(const struct sonde_counter_source *source,
                                              const char *name)
{
    struct sonde_counter_choice choice = {source, name, SONDE_OPEN_UNKNOWN, {""}};
    if (source->open)
        choice.result = source->open(name, &choice.error);
    return choice;
}

/* Two colons do not end a source's name: they belong to PAPI's native events. */
static const char *after_prefix(const char *item, const char *source)
{
    size_t length = strlen(source);
    if (strncasecmp(item, source, length) != 0)
        return NULL;
    if (item[length] == ':')
        return item[length + 1] == ':' ? NULL : item + length + 1;
    return item[length] ? NULL : "";
}

static struct sonde_counter_choice choose(const char *item)
{
    const struct sonde_counter_source *const *source;
    for (source = sonde_counter_sources; *source; source++) {
        const char *name = after_prefix(item, (*source)->name);
        if (name)
            return try_source(*source, name);
    }
    struct sonde_counter_choice best = {NULL, item, SONDE_OPEN_UNKNOWN, {""}};
    for (source = sonde_counter_sources; *source && best.result != SONDE_OPENED; source++) {
        if ((*source)->needs_prefix)
            continue;
        struct sonde_counter_choice choice = try_source(*source, item);
        if (choice.result == SONDE_OPENED ||
            (choice.result == SONDE_OPEN_UNAVAILABLE && !best.source))
            best = choice;
    }
    return best;
}

static void open_item(const struct selection *selection, const char *item)
{
    struct sonde_counter_choice choice = choose(item);
    selection->visit(selection->context, &choice);
}

void sonde_counters_select(const struct sonde_options *options, sonde_choice_visitor *visit,
                           void *context)
{
    const struct selection selection = {visit, context};
    char item[LONGEST_ITEM];
    bool built_in = true;
    for (const char *list = options->counters; sonde_list_next(&list, item, sizeof item);) {
        if (strcasecmp(item, "none") == 0)
            built_in = false;
        else
            open_item(&selection, item);
    }
    if (built_in)
        open_item(&selection, "process");
    if (options->features & SONDE_FEATURE_NIC)
        open_item(&selection, "nic");
    if (options->sample_counter) {
        snprintf(item, sizeof item, "%.*s", (int)strcspn(options->sample_counter, "@"),
                 options->sample_counter);
        open_item(&selection, item);
    }
    size_t prefix = (size_t)snprintf(item, sizeof item, "plugin:");
    for (const char *list = options->metric_plugins;
         sonde_list_next(&list, item + prefix, sizeof item - prefix);)
        open_item(&selection, item);
}

void sonde_choice_explain(const struct sonde_counter_choice *choice, struct sonde_error *sentence)
{
    const char *source = choice->source ? choice->source->name : "";
    const char *colon = *source && *choice->name ? ":" : "";
    if (choice->result == SONDE_OPEN_UNAVAILABLE)
        sonde_fail(sentence, "%s%s%s is not measured: %s", source, colon, choice->name,
                   choice->error.text);
    else if (choice->error.text[0])
        *sentence = choice->error;
    else
        sonde_fail(sentence, "unknown counter '%s%s%s'", source, colon, choice->name);
}
