/* Stands in for CUPTI. STAND_IN chooses a fault: "taken" by another tool, "no device", "hoard",
 * which keeps every buffer until the forced flush and so runs out of them, "reverse", which then
 * delivers the newest first, or "late device", whose
 * description waits for a flush while full buffers pass it. */
#define _GNU_SOURCE
#include "stand_in.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SLOT = 256, /* bytes for each record */
    MAX_BUFFERS = 4096
};

static CUpti_CallbackFunc subscriber_callback;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool domains[CUPTI_CB_DOMAIN_SIZE], kinds[CUPTI_ACTIVITY_KIND_COUNT], hoards, reverses;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer {
    uint8_t *bytes;
    size_t size, used;
} buffers[MAX_BUFFERS];
static size_t buffer_count;
static _Atomic size_t drops;

static bool has_fault(const char *fault)
{
    const char *chosen = getenv("STAND_IN");
    return chosen && strcmp(chosen, fault) == 0;
}

static void deliver(void)
{
    for (size_t i = 0; i < buffer_count; i++) {
        const struct buffer *buffer = &buffers[reverses ? buffer_count - 1 - i : i];
        complete(NULL, 0, buffer->bytes, buffer->size, buffer->used);
    }
    buffer_count = 0;
}

static struct buffer *buffer_with_room(void)
{
    if (buffer_count && buffers[buffer_count - 1].used + SLOT <= buffers[buffer_count - 1].size)
        return &buffers[buffer_count - 1];
    if (!hoards)
        deliver();
    struct buffer fresh = {0};
    size_t max_records = 0;
    request(&fresh.bytes, &fresh.size, &max_records);
    if (!fresh.bytes)
        return NULL;
    buffers[buffer_count] = fresh;
    return &buffers[buffer_count++];
}

static void on_record(const void *record, size_t size)
{
    if (!kinds[((const CUpti_Activity *)record)->kind] || has_fault("no device"))
        return;
    pthread_mutex_lock(&lock);
    struct buffer *buffer = buffer_with_room();
    if (buffer) {
        memcpy(buffer->bytes + buffer->used, record, size);
        buffer->used += SLOT;
    }
    drops += !buffer;
    pthread_mutex_unlock(&lock);
}

static void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const CUpti_CallbackData *data)
{
    if (domains[domain])
        subscriber_callback(NULL, domain, id, data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    (void)subscriber, (void)userdata;
    if (subscriber_callback || has_fault("taken"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber_callback = callback;
    reverses = has_fault("reverse");
    hoards = reverses || has_fault("hoard");
    stand_in_hooks.call = on_call;
    stand_in_hooks.record = on_record;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    (void)subscriber;
    stand_in_hooks.call = NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber,
                              CUpti_CallbackDomain domain)
{
    (void)subscriber;
    domains[domain] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    stand_in_hooks.clock = funcTimestamp;
    return CUPTI_SUCCESS;
}

static const CUpti_ActivityDevice4 device = {.kind = CUPTI_ACTIVITY_KIND_DEVICE,
                                             .name = "Stand-in",
                                             .isCudaVisible = 1,
                                             .uuid = {"0123456789abcdef"}};

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    kinds[kind] = true;
    if (kind == CUPTI_ACTIVITY_KIND_DEVICE && !has_fault("late device"))
        on_record(&device, sizeof device);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (stand_in_hooks.is_locked && gettid() == getpid())
        abort(); /* the thread might wait for itself */
    if (has_fault("late device"))
        on_record(&device, sizeof device);
    pthread_mutex_lock(&lock);
    if (!hoards || flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        deliver();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + SLOT : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context, (void)streamId;
    *dropped = drops;
    drops -= *dropped;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result ? "an error" : "success";
    return CUPTI_SUCCESS;
}

/* For the test program: how many buffers have yet to be flushed. */
size_t stand_in_buffers_held(void)
{
    pthread_mutex_lock(&lock);
    size_t count = buffer_count;
    pthread_mutex_unlock(&lock);
    return count;
}
