/* Parameters, whose values split a path, and the limits on those values. */
#include "adapters/annotations/annotations.h"

#include "adapters/functions/calls.h"
#include "base/decimal.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/stretch_stack.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_VALUES = 50000, /* on all paths together, since parameters multiply */
    NAME_BYTES = 256,
    NUMBER_SIZE = 24
};

struct setting {
    const struct sonde_region *parameter;
    const char *value;
    size_t length;
};

static struct values {
    struct sonde_map regions; /* by the hash of path, parameter and value */
    struct sonde_map counts;  /* by parent and parameter */
} values;

static _Thread_local struct sonde_map instances; /* so far, by region */

static const struct sonde_region *region_of(struct setting setting)
{
    char name[SONDE_MAX_STRETCH_NAME + 1];
    size_t length = sonde_user_copy(name, NAME_BYTES, setting.parameter->name, SIZE_MAX);
    name[length++] = '=';
    length += sonde_user_copy(name + length, sizeof name - length, setting.value, setting.length);
    return sonde_stretch_named_busy(name, length, SONDE_KIND_PARAMETER);
}

static const struct sonde_region *admit(struct setting setting, uint32_t parent, uint64_t hash)
{
    const struct sonde_region *region = (void *)sonde_map_get(&values.regions, hash, 0);
    if (region)
        return region;
    uint64_t limit = sonde_process_options()->parameter_limit;
    uint64_t count = sonde_map_get(&values.counts, parent, (uintptr_t)setting.parameter);
    if (count < limit && values.regions.count < MAX_VALUES) {
        region = region_of(setting);
        sonde_map_put(&values.counts, parent, (uintptr_t)setting.parameter, count + 1);
        if (region)
            sonde_map_put(&values.regions, hash, 0, (uintptr_t)region);
        return region;
    }
    if (count == limit)
        sonde_store_note("Values of \"%.100s\" beyond the first %" PRIu64 " on a path are shown "
                         "as \"other\"; see --parameter-limit.",
                         setting.parameter->name, limit);
    else if (count < limit)
        sonde_store_note("Values of parameters beyond the first %d in a process are shown as "
                         "\"other\".",
                         MAX_VALUES);
    /* A count above the limit says that the warning has been given. */
    if (count <= limit && (count || values.counts.count < MAX_VALUES))
        sonde_map_put(&values.counts, parent, (uintptr_t)setting.parameter, limit + 1);
    return region_of((struct setting){setting.parameter, "other", SIZE_MAX});
}

static const struct sonde_region *choose(void *context, struct sonde_thread *thread,
                                         uint32_t parent)
{
    if (thread->paused)
        return NULL; /* which would use up the limit with values that nobody sees */
    struct setting setting = *(struct setting *)context;
    size_t most = setting.length < SONDE_MAX_STRETCH_NAME ? setting.length : SONDE_MAX_STRETCH_NAME;
    setting.length = setting.value ? strnlen(setting.value, most) : 0;
    uint64_t hash = sonde_hash_bytes(sonde_hash_add(parent, (uintptr_t)setting.parameter),
                                     setting.value, setting.length);
    const struct sonde_region *region =
        (void *)sonde_map_get(&thread->memo, (uintptr_t)&values, hash);
    if (region)
        return region;
    sonde_user_lock();
    region = admit(setting, parent, hash);
    sonde_user_unlock();
    if (region)
        sonde_thread_remember(thread, (uintptr_t)&values, hash, (uintptr_t)region);
    return region;
}

static const struct sonde_scope *innermost_function(void)
{
    const struct sonde_thread *thread = sonde_local.thread;
    const struct sonde_function_thread *functions = thread->parts[SONDE_PART_FUNCTIONS];
    if (!functions || functions->top == functions->calls)
        return NULL;
    return sonde_function_has_scope(thread, functions->top) ? functions->top->scope : NULL;
}

void sonde_user_text_parameter(const char *name, size_t length, const char *value,
                               size_t value_length)
{
    if (!sonde_user_is_ready())
        return;
    struct setting setting = {sonde_stretch_named_by(name, length, SONDE_KIND_PARAMETER), value,
                              value_length};
    sonde_stretch_split(setting.parameter, innermost_function(), choose, &setting);
}

static const char *in_decimal(char text[NUMBER_SIZE], uint64_t magnitude, bool is_negative)
{
    text[NUMBER_SIZE - 1] = '\0';
    char *start = sonde_decimal_before(&text[NUMBER_SIZE - 1], magnitude);
    if (is_negative)
        *--start = '-';
    return start;
}

void sonde_user_signed_parameter(const char *name, size_t length, int64_t value)
{
    char text[NUMBER_SIZE] = "";
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    sonde_user_text_parameter(name, length, in_decimal(text, magnitude, value < 0), SIZE_MAX);
}

void sonde_user_unsigned_parameter(const char *name, size_t length, uint64_t value)
{
    char text[NUMBER_SIZE] = "";
    sonde_user_text_parameter(name, length, in_decimal(text, value, false), SIZE_MAX);
}

static const struct sonde_region instance = {"instance", SONDE_KIND_PARAMETER, SONDE_CLASS_WORK};

static const struct sonde_region *choose_instance(void *context, struct sonde_thread *thread,
                                                  uint32_t parent)
{
    uint64_t number = sonde_map_get(&instances, (uintptr_t)context, 0);
    sonde_map_put(&instances, (uintptr_t)context, 0, number + 1);
    char text[NUMBER_SIZE] = "";
    struct setting setting = {&instance, in_decimal(text, number, false), SIZE_MAX};
    return choose(&setting, thread, parent);
}

void sonde_user_next_instance(const struct sonde_region *region)
{
    sonde_stretch_split(&instance, NULL, choose_instance, (void *)region);
}

void sonde_user_parameters_thread_end(void)
{
    sonde_map_free(&instances);
}

void sonde_user_parameters_forget(void)
{
    values = (struct values){0};
    sonde_map_free(&instances);
}
