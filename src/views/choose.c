#include "views/choose.h"

#include "analysis/demangle.h"
#include "analysis/store.h"
#include "base/alloc.h"
#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>

enum likeness {
    UNLIKE,
    PART,        /* too loose to choose, but worth suggesting */
    UNQUALIFIED, /* "compute" for "Pair::compute(int)" */
    SHORTENED,   /* "Pair::compute", which means every overload */
    SAME
};

enum {
    MOST_NAMED = 5
};

static const char *unqualified(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon && colon > name && colon[-1] == ':' ? colon + 1 : name;
}

static enum likeness compare(const char *typed, const char *full, const char *shortened)
{
    if (strcmp(typed, full) == 0)
        return SAME;
    size_t tail = strlen(typed);
    if (strcmp(typed, shortened) == 0 ||
        (tail && strncmp(typed, full, tail) == 0 && full[tail] == '('))
        return SHORTENED;
    size_t length = strlen(shortened);
    if (length > tail + 2 && strcmp(shortened + length - tail, typed) == 0 &&
        strncmp(shortened + length - tail - 2, "::", 2) == 0)
        return UNQUALIFIED;
    return strcasestr(shortened, typed) ? PART : UNLIKE;
}

struct search {
    struct sonde_suggestion suggestion;
    enum likeness best;
    bool *chosen;
    struct sonde_pool pool;
    struct sonde_map names; /* the short ones of the chosen */
    char *list;             /* the first of those */
};

static void consider(struct search *search, const struct sonde_run *run, uint32_t id)
{
    char *text = sonde_short_name(run->functions[id].name);
    const char *name = sonde_pool_text(&search->pool, text);
    free(text);
    sonde_suggest(&search->suggestion, name);
    sonde_suggest(&search->suggestion, unqualified(name));
    enum likeness likeness = compare(search->suggestion.typed, run->functions[id].name, name);
    if (likeness == UNLIKE || likeness < search->best)
        return;
    if (likeness > search->best) {
        search->best = likeness;
        memset(search->chosen, 0, run->function_count * sizeof *search->chosen);
        sonde_map_free(&search->names);
        search->names = (struct sonde_map){0};
    }
    search->chosen[id] = true;
    size_t known = search->names.count;
    if (sonde_map_number(&search->names, (uintptr_t)name, 0) > known && known < MOST_NAMED) {
        char *list = sonde_format("%s%s'%s'", known ? search->list : "", known ? ", " : "", name);
        free(search->list);
        search->list = list;
    }
}

static bool conclude(const struct search *search, struct sonde_error *error)
{
    const char *name = search->suggestion.typed;
    const char *more = search->names.count > MOST_NAMED ? ", ..." : "";
    if (search->best == UNLIKE)
        return sonde_fail(error, "the run has no function '%s'%s", name,
                          search->suggestion.hint[0] ? search->suggestion.hint
                                                     : "; see --view functions");
    if (search->best == PART)
        return sonde_fail(error, "the run has no function '%s'; did you mean %s%s?", name,
                          search->list, more);
    return search->names.count == 1 ||
           sonde_fail(error, "'%s' could be any of %s%s", name, search->list, more);
}

bool *sonde_choose_functions(const struct sonde_run *run, const char *name,
                             struct sonde_error *error)
{
    struct search search = {.suggestion.typed = name,
                            .chosen = sonde_calloc(run->function_count, sizeof(bool))};
    bool *seen = sonde_calloc(run->function_count, sizeof *seen);
    for (uint32_t node = 1; node < run->node_count; node++) {
        uint32_t id = run->nodes[node].function;
        if (!seen[id])
            consider(&search, run, id);
        seen[id] = true;
    }
    free(seen);
    if (!conclude(&search, error)) {
        free(search.chosen);
        search.chosen = NULL;
    }
    free(search.list);
    sonde_map_free(&search.names);
    sonde_pool_free(&search.pool);
    return search.chosen;
}
