#include "adapters/ucx/objects.h"

#include "adapters/counters/charge.h"
#include "adapters/ucx/library.h"
#include "base/lock.h"
#include "record/format_ucx.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME = 96,
    MAX_LABEL = 256,
    MAX_OBJECT_COUNTERS = 1024 /* each has a series in the record */
};

/* One counter of a class. */
struct sum {
    char name[MAX_NAME];
    bool kept;
    bool is_level;
    uint64_t unreported; /* the rise since the last reading, or the level */
    struct sonde_counter *counter;
};

struct object_class {
    struct object_class *next;
    char name[MAX_NAME];
    size_t count;
    struct sum sums[];
};

/* One counter of an object. */
struct part {
    uint64_t value;    /* when it was last read */
    uint64_t reported; /* as a counter of the object's own */
    struct sonde_counter *counter;
};

struct object {
    struct object *next; /* of those that ended since the last reading */
    struct object_class *class;
    const ucs_stats_node_t *node;
    char *label; /* NULL unless objects are reported */
    struct part parts[];
};

static struct state {
    struct sonde_lock lock;
    bool started;
    char filter[SONDE_UCX_MAX_FILTER];
    struct object_class *classes;
    size_t kept_count, object_counter_count;
    struct sonde_map living; /* struct object, by node */
    struct object *ended;
} state;

static bool passes_filter(const char *name)
{
    char patterns[SONDE_UCX_MAX_FILTER];
    char *rest = memcpy(patterns, state.filter, sizeof patterns);
    for (const char *pattern; (pattern = strsep(&rest, ","));) {
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

static struct object_class *class_of(const ucs_stats_class_t *cls)
{
    struct object_class **link = &state.classes;
    for (; *link; link = &(*link)->next) {
        if ((*link)->count == cls->num_counters && strcmp((*link)->name, cls->name) == 0)
            return *link;
    }
    struct object_class *class = calloc(1, sizeof *class + cls->num_counters * sizeof *class->sums);
    if (!class)
        return NULL;
    snprintf(class->name, MAX_NAME, "%s", cls->name);
    class->count = cls->num_counters;
    for (size_t i = 0; i < class->count; i++) {
        const char *name = cls->counter_names[i];
        struct sum *sum = &class->sums[i];
        snprintf(sum->name, MAX_NAME, "%s_%s", cls->name, name);
        sum->kept =
            passes_filter(name) && sonde_ucx_within_limit(SONDE_UCX_COUNTERS + state.kept_count++);
        sum->is_level = strcmp(name, "fc_wnd") == 0; /* a connection's credits */
    }
    *link = class;
    return class;
}

/* The object's name below those of its owners, as in UCX's own report. To be freed. */
static char *label_of(const ucs_stats_node_t *node)
{
    const struct object *owner = (void *)sonde_map_get(&state.living, (uintptr_t)node->parent, 0);
    const char *above = owner && owner->label ? owner->label : "";
    char label[MAX_LABEL];
    snprintf(label, sizeof label, "%s%s%s%s", above, *above ? "/" : "", node->cls->name,
             node->name);
    return strdup(label);
}

static void free_object(struct object *object)
{
    free(object->label);
    free(object);
}

static bool add(const ucs_stats_node_t *node)
{
    struct object_class *class = class_of(node->cls);
    struct object *object =
        class ? calloc(1, sizeof *object + class->count * sizeof *object->parts) : NULL;
    if (!object)
        return false;
    object->class = class;
    object->node = node;
    object->label = sonde_process_options()->ucx_objects ? label_of(node) : NULL;
    if (sonde_map_put(&state.living, (uintptr_t)node, 0, (uintptr_t)object))
        return true;
    free_object(object);
    return false;
}

bool sonde_ucx_object_add(const ucs_stats_node_t *node)
{
    sonde_lock(&state.lock);
    bool added = state.started && add(node);
    if (state.started && !added)
        sonde_store_count_loss();
    sonde_unlock(&state.lock);
    return added;
}

/* Other threads may be counting meanwhile, each word with one store. */
static void read_object(struct object *object, bool is_ending)
{
    for (size_t i = 0; i < object->class->count; i++) {
        struct sum *sum = &object->class->sums[i];
        struct part *part = &object->parts[i];
        const ucs_stats_counter_t *counters = object->node->counters;
        uint64_t value = __atomic_load_n(counters + i, __ATOMIC_RELAXED);
        if (sum->is_level) {
            part->value = is_ending ? 0 : value;
            sum->unreported += part->value;
        } else if (value > part->value) {
            sum->unreported += value - part->value;
            part->value = value;
        }
    }
}

bool sonde_ucx_object_remove(const ucs_stats_node_t *node)
{
    sonde_lock(&state.lock);
    struct object *object = (void *)sonde_map_remove(&state.living, (uintptr_t)node, 0);
    bool was_living = object;
    if (object) {
        read_object(object, true);
        if (object->label) {
            object->next = state.ended;
            state.ended = object;
        } else {
            free_object(object);
        }
    }
    sonde_unlock(&state.lock);
    return was_living;
}

static struct sonde_counter *define(const struct sum *sum, const char *label)
{
    return sonde_counter_define(&(struct sonde_counter_info){
        .source = SONDE_UCX_SOURCE,
        .name = sum->name,
        .unit = strstr(sum->name, "bytes") ? "B" : NULL,
        .object = label,
        .scope = SONDE_SCOPE_PROCESS,
        .flags = sum->is_level ? SONDE_COUNTER_GAUGE : 0,
        .gives_increments = !sum->is_level,
    });
}

static struct sonde_counter *define_part(const struct sum *sum, const char *label)
{
    if (state.object_counter_count++ < MAX_OBJECT_COUNTERS)
        return define(sum, label);
    sonde_store_note("only the first %d counters of UCX's objects were kept in each process; the "
                     "sums by class are whole",
                     MAX_OBJECT_COUNTERS);
    return NULL;
}

/* An object gets a counter only when that first leaves 0, as most never do. */
static void report_object(struct sonde_counter_reading *reading, struct object *object)
{
    for (size_t i = 0; object->label && i < object->class->count; i++) {
        const struct sum *sum = &object->class->sums[i];
        struct part *part = &object->parts[i];
        if (!sum->kept || part->value == part->reported)
            continue;
        if (!part->reported && !part->counter)
            part->counter = define_part(sum, object->label);
        sonde_counter_put(reading, part->counter,
                          sum->is_level ? part->value : part->value - part->reported);
        part->reported = part->value;
    }
}

static void report_class(struct sonde_counter_reading *reading, struct object_class *class)
{
    for (struct sum *sum = class->sums; sum < class->sums + class->count; sum++) {
        if (sum->kept && !sum->counter)
            sum->counter = define(sum, NULL);
        sonde_counter_put(reading, sum->counter, sum->unreported);
        sum->unreported = 0;
    }
}

static void report_all(struct sonde_counter_reading *reading)
{
    sonde_lock(&state.lock);
    for (size_t i = 0; i < state.living.capacity; i++) {
        struct object *object = (void *)state.living.slots[i].value;
        if (object) {
            read_object(object, false);
            report_object(reading, object);
        }
    }
    while (state.ended) {
        struct object *object = state.ended;
        state.ended = object->next;
        report_object(reading, object);
        free_object(object);
    }
    for (struct object_class *class = state.classes; class; class = class->next)
        report_class(reading, class);
    sonde_unlock(&state.lock);
}

void sonde_ucx_objects_start(const char *filter)
{
    static const struct sonde_counter_source source = {
        .name = SONDE_UCX_SOURCE, .poll = report_all, .poll_place = SONDE_POLL_BACKGROUND};
    snprintf(state.filter, sizeof state.filter, "%s", filter);
    state.started = true;
    sonde_counters_attach(&source);
}

void sonde_ucx_objects_forget(void)
{
    state = (struct state){0};
}
