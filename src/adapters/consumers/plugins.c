#include "adapters/consumers/plugins.h"

#include "base/diag.h"
#include "runtime/next.h"
#include "runtime/store.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_CONSUMERS = 16
};

static const struct sonde_consumer *consumers[MAX_CONSUMERS];
static size_t consumer_count;

static bool add(const char *file, struct sonde_error *error)
{
    if (consumer_count == MAX_CONSUMERS)
        return sonde_fail(error, "there may be %d at most", MAX_CONSUMERS);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const struct sonde_consumer *consumer = library ? sonde_dlsym(library, "sonde_consumer") : NULL;
    if (!consumer)
        return sonde_fail(error, "%s", library ? "it does not define sonde_consumer" : dlerror());
    if (consumer->version < 1 || consumer->version > SONDE_CONSUMER_VERSION)
        return sonde_fail(error, "it needs version %u of the interface, and sonde has %d",
                          consumer->version, SONDE_CONSUMER_VERSION);
    if (!consumer->event)
        return sonde_fail(error, "it has no function for events");
    for (size_t i = 0; i < consumer_count; i++) {
        if (consumers[i] == consumer)
            return true;
    }
    const char *refusal = consumer->start ? consumer->start() : NULL;
    if (refusal)
        return sonde_fail(error, "%s", refusal);
    consumers[consumer_count++] = consumer;
    return true;
}

bool sonde_consumers_load(const char *list)
{
    consumer_count = 0;
    while (*(list += strspn(list, ", "))) {
        char file[PATH_MAX];
        struct sonde_error error;
        size_t length = strcspn(list, ",");
        snprintf(file, sizeof file, "%.*s", (int)length, list);
        if (!add(file, &error))
            sonde_store_note("the consumer %s is left out: %s", file, error.text);
        list += length;
    }
    return consumer_count > 0;
}

void sonde_consumers_send(const struct sonde_consumer_event *event)
{
    for (size_t i = 0; i < consumer_count; i++)
        consumers[i]->event(event);
}
