#include "views/diff/names.h"

#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An OpenMP construct has its line in its name, and any edit above it changes that. It is known
 * instead by its order among its siblings: those of one kind in one function. */
struct sonde_construct {
    const char *family; /* the same address for siblings */
    const char *name;
    uint64_t place;
    uint32_t function; /* a run's own id until it is matched, then the shared one */
};

struct family {
    const struct sonde_construct *members;
    size_t count;
};

void sonde_names_warn(struct sonde_names *names, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct sonde_run *run = &names->run;
    const char *warning = sonde_pool_text(&names->pool, text);
    for (size_t i = 0; i < run->warning_count; i++) {
        if (run->warnings[i] == warning)
            return;
    }
    run->warnings = sonde_grow(run->warnings, run->warning_count, sizeof *run->warnings);
    run->warnings[run->warning_count++] = warning;
}

/* The body of a construct is a function that the compiler numbers, as in "solve._omp_fn.3". */
static const char *family_of(struct sonde_names *names, const struct sonde_run *run,
                             const struct sonde_node *node)
{
    const struct sonde_location *place = NULL;
    size_t depth = sonde_symbols_resolve(run->symbols, node->module, node->address, &place);
    place += depth - 1;
    const char *name = run->functions[node->function].name;
    const char *owner = place->named ? place->function : "unnamed code";
    const char *number = strstr(owner, "._omp_fn.");
    number = number ? number : strstr(owner, ".omp_outlined");
    char *text = sonde_format("%.*s in %.*s%s%s", (int)(strstr(name, " @ ") - name), name,
                              (int)(number ? (size_t)(number - owner) : strlen(owner)), owner,
                              place->file ? " of " : "", place->file ? basename(place->file) : "");
    const char *family = sonde_pool_text(&names->pool, text);
    free(text);
    return family;
}

static int by_family_and_place(const void *left, const void *right)
{
    const struct sonde_construct *x = left;
    const struct sonde_construct *y = right;
    int order = SONDE_COMPARE(!x->family, !y->family);
    if (!order && x->family)
        order = strcmp(x->family, y->family);
    return order ? order : SONDE_COMPARE(x->place, y->place);
}

static struct sonde_construct *find_constructs(struct sonde_names *names,
                                               const struct sonde_run *run, size_t *count)
{
    struct sonde_construct *found = sonde_calloc(run->function_count, sizeof *found);
    *count = 0;
    for (uint32_t id = 1; id < run->node_count; id++) {
        const struct sonde_node *node = &run->nodes[id];
        const struct sonde_function *function = &run->functions[node->function];
        if (function->kind != SONDE_KIND_OPENMP || node->own_frame ||
            !strstr(function->name, " @ "))
            continue;
        const char *family = family_of(names, run, node);
        struct sonde_construct *construct = &found[node->function];
        *count += !construct->family;
        /* One line of a template lies in several functions. Every run must choose the same. */
        if (!construct->family || strcmp(family, construct->family) < 0)
            *construct = (struct sonde_construct){
                family, sonde_pool_text(&names->pool, function->name),
                node->location.file ? node->location.line : node->address, node->function};
    }
    qsort(found, run->function_count, sizeof *found, by_family_and_place);
    return found;
}

static struct family family_among(const struct sonde_construct *all, size_t count, const char *name)
{
    struct family family = {0};
    for (size_t i = 0; i < count; i++) {
        if (all[i].family == name && !family.count++)
            family.members = &all[i];
    }
    return family;
}

static uint32_t new_function(struct sonde_names *names)
{
    struct sonde_run *shared = &names->run;
    shared->functions =
        sonde_grow(shared->functions, shared->function_count, sizeof *shared->functions);
    return (uint32_t)shared->function_count++;
}

/* Where siblings came or went, order tells nothing, and only those that stayed in place match. */
static uint32_t counterpart(struct family old, struct family new, size_t index)
{
    if (old.count == new.count)
        return old.members[index].function;
    for (size_t i = 0; i < old.count; i++) {
        if (old.members[i].name == new.members[index].name)
            return old.members[i].function;
    }
    return 0;
}

/* A construct that changed its function but not its line is still the same. */
static uint32_t namesake(const struct sonde_names *names, const struct sonde_construct *found,
                         size_t count, const char *name)
{
    for (size_t i = 0; i < names->construct_count; i++) {
        const struct sonde_construct *old = &names->constructs[i];
        if (old->name == name && !family_among(found, count, old->family).count)
            return old->function;
    }
    return 0;
}

/* Against those of the run before. */
static void match_constructs(struct sonde_names *names, const struct sonde_run *run, uint32_t *ids)
{
    size_t count = 0;
    struct sonde_construct *found = find_constructs(names, run, &count);
    for (struct sonde_construct *each = found; each < found + count; each++) {
        struct family old = family_among(names->constructs, names->construct_count, each->family);
        struct family new = family_among(found, count, each->family);
        uint32_t id = counterpart(old, new, (size_t)(each - new.members));
        id = id ? id : namesake(names, found, count, each->name);
        if (!id && old.count)
            sonde_names_warn(names,
                             "the runs differ in their number of %s, so those that moved are not "
                             "matched",
                             each->family);
        ids[each->function] = id ? id : new_function(names);
        each->function = ids[each->function];
    }
    free(names->constructs);
    names->constructs = found;
    names->construct_count = count;
}

static uint32_t function_id(struct sonde_names *names, const struct sonde_function *function)
{
    bool on_device = function->kind == SONDE_KIND_DEVICE;
    uint64_t id = sonde_map_get(&names->function_ids, (uintptr_t)function->name, on_device);
    if (!id) {
        id = new_function(names);
        sonde_map_set(&names->function_ids, (uintptr_t)function->name, on_device, id);
    }
    return (uint32_t)id;
}

static uint32_t path_id(struct sonde_names *names, struct sonde_path path)
{
    struct sonde_run *shared = &names->run;
    uint32_t id = sonde_map_number(&names->path_ids, path.parent, path.function);
    if (id == shared->path_count) {
        shared->paths = sonde_grow(shared->paths, shared->path_count++, sizeof path);
        shared->paths[id] = path;
    }
    return id;
}

struct sonde_name_ids sonde_names_add(struct sonde_names *names, const struct sonde_run *run)
{
    struct sonde_run *shared = &names->run;
    if (!shared->paths) {
        new_function(names);
        shared->paths = sonde_grow(NULL, shared->path_count++, sizeof *shared->paths);
    }
    struct sonde_name_ids ids = {sonde_calloc(run->function_count, sizeof *ids.functions),
                                 sonde_calloc(run->path_count, sizeof *ids.paths)};
    match_constructs(names, run, ids.functions);
    for (size_t i = 1; i < run->function_count; i++) {
        struct sonde_function function = run->functions[i];
        function.name = sonde_pool_text(&names->pool, function.name);
        if (!ids.functions[i])
            ids.functions[i] = function_id(names, &function);
        /* A wrapped function is also a frame of the same name, and its kind says more. */
        struct sonde_function *known = &shared->functions[ids.functions[i]];
        if (function.kind || !known->kind)
            *known = function;
    }
    for (size_t i = 1; i < run->path_count; i++)
        ids.paths[i] = path_id(names, (struct sonde_path){ids.paths[run->paths[i].parent],
                                                          ids.functions[run->paths[i].function]});
    return ids;
}

void sonde_names_free(struct sonde_names *names)
{
    free(names->run.functions);
    free(names->run.paths);
    free(names->run.warnings);
    free(names->constructs);
    sonde_map_free(&names->function_ids);
    sonde_map_free(&names->path_ids);
    sonde_pool_free(&names->pool);
}
