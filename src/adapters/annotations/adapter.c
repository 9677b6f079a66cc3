/* The table that annotated programs look for, with pauses and metadata. */
#include "adapters/annotations/annotations.h"

#include "base/lock.h"
#include "record/format_user.h"
#include "runtime/adapter.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_METADATA = 1000,
    METADATA_NAME_SIZE = 256,
    METADATA_VALUE_SIZE = 4096
};

static struct sonde_lock lock;
static struct sonde_arena arena;

static struct metadata {
    struct sonde_map values; /* hashes, by those of the names */
    unsigned count;
} metadata;

bool sonde_user_is_ready(void)
{
    if (sonde_local.guard == SONDE_GUARD_BUSY ||
        (!sonde_thread_is_known() && !sonde_process_start()))
        return false;
    if (!(sonde_store_header()->flags & SONDE_PROCESS_WORTH_KEEPING))
        sonde_store_flag(SONDE_PROCESS_WORTH_KEEPING);
    return true;
}

struct sonde_user_call sonde_user_call_begin(void)
{
    struct sonde_user_call call = {.guard = sonde_local.guard, .saved_errno = errno};
    if (sonde_user_is_ready()) {
        sonde_guard_set(SONDE_GUARD_BUSY);
        call.thread = sonde_thread_attend();
    }
    return call;
}

void sonde_user_call_end(struct sonde_user_call call)
{
    errno = call.saved_errno;
    sonde_guard_set(call.guard);
}

size_t sonde_user_copy(char *copy, size_t size, const char *text, size_t length)
{
    length = text ? strnlen(text, length < size ? length : size - 1) : 0;
    memcpy(copy, text ? text : "", length);
    copy[length] = '\0';
    return length;
}

void sonde_user_lock(void)
{
    sonde_lock(&lock);
}

void sonde_user_unlock(void)
{
    sonde_unlock(&lock);
}

void *sonde_user_alloc(size_t size)
{
    return sonde_arena_alloc(&arena, size);
}

static void record(int on)
{
    struct sonde_user_call call = sonde_user_call_begin();
    if (call.thread)
        (on ? sonde_control_resume : sonde_control_pause)();
    sonde_user_call_end(call);
}

static int is_recording(void)
{
    return sonde_user_is_ready() && !sonde_control_is_paused();
}

static void decline_rewind(void)
{
    if (sonde_user_is_ready() && sonde_process_options()->trace)
        sonde_store_note("SCOREP_USER_REWIND_CHECK discards nothing: the trace is whole.");
}

/* A program may say the same in each iteration, which must not fill its record. */
static void store_metadata(const char *name, const char *value)
{
    uint64_t key = sonde_hash_bytes(0, name, strlen(name));
    uint64_t hash = sonde_hash_bytes(0, value, strlen(value)) | 1;
    if (sonde_map_get(&metadata.values, key, 0) == hash)
        return;
    if (metadata.count == MAX_METADATA) {
        sonde_store_note("Metadata were set more than %d times; the later values are left out.",
                         MAX_METADATA);
        return;
    }
    metadata.count++;
    sonde_map_put(&metadata.values, key, 0, hash);
    sonde_store_property(name, value);
}

static void set_metadata(const char *name, size_t length, const char *value, size_t value_length)
{
    struct sonde_user_call call = sonde_user_call_begin();
    if (call.thread) {
        char property[sizeof SONDE_METADATA_PREFIX + METADATA_NAME_SIZE] = SONDE_METADATA_PREFIX;
        char text[METADATA_VALUE_SIZE] = "";
        sonde_user_copy(property + strlen(property), METADATA_NAME_SIZE, name, length);
        sonde_user_copy(text, sizeof text, value, value_length);
        sonde_user_lock();
        store_metadata(property, text);
        sonde_user_unlock();
    }
    sonde_user_call_end(call);
}

SONDE_EXPORT const struct sonde_abi sonde_annotations_1 = {
    .define = sonde_user_define,
    .find = sonde_user_find,
    .text_parameter = sonde_user_text_parameter,
    .signed_parameter = sonde_user_signed_parameter,
    .unsigned_parameter = sonde_user_unsigned_parameter,
    .metric = sonde_user_metric,
    .value = sonde_user_value,
    .record = record,
    .is_recording = is_recording,
    .rewind = decline_rewind,
    .metadata = set_metadata,
    .topology = sonde_user_topology,
    .axis = sonde_user_axis,
    .position = sonde_user_position,
};

static void on_moment(enum sonde_moment moment)
{
    if (moment == SONDE_MOMENT_FINISH)
        sonde_user_regions_finish();
}

static void on_thread_end(struct sonde_thread *thread)
{
    (void)thread;
    sonde_user_regions_thread_end();
    sonde_user_parameters_thread_end();
}

/* The program's handles stay valid. Another thread may have been in the middle of a definition. */
static void forget(void)
{
    sonde_user_regions_forget(lock.held);
    sonde_user_parameters_forget();
    sonde_user_metrics_forget();
    sonde_user_topologies_forget();
    metadata = (struct metadata){0};
    arena = (struct sonde_arena){0};
    sonde_user_unlock();
}

const struct sonde_adapter sonde_annotations_adapter = {
    .start = sonde_user_regions_start,
    .moment = on_moment,
    .forget = forget,
    .thread_end = on_thread_end,
};
