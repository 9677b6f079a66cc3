#include "runtime/adapter.h"

#include "runtime/process.h"
#include "runtime/visit.h"

#include <errno.h>
#include <stddef.h>

enum {
    MAX_ADAPTERS = 32
};

static const struct sonde_adapter *enabled[MAX_ADAPTERS];
static size_t enabled_count;

void sonde_adapters_start(void)
{
    uint32_t features = sonde_process_options()->features;
    for (size_t i = 0; sonde_adapters && i < MAX_ADAPTERS && sonde_adapters[i]; i++) {
        const struct sonde_adapter *adapter = sonde_adapters[i];
        if (adapter->feature && !(adapter->feature & features))
            continue;
        if (adapter->start)
            adapter->start();
        enabled[enabled_count++] = adapter;
    }
}

void sonde_adapters_tell(enum sonde_moment moment)
{
    struct sonde_visit visit = sonde_visit_begin();
    for (size_t i = 0; i < enabled_count; i++) {
        if (enabled[i]->moment)
            enabled[i]->moment(moment);
    }
    sonde_visit_end(visit);
}

void sonde_adapters_forget(void)
{
    for (size_t i = 0; i < enabled_count; i++) {
        if (enabled[i]->forget)
            enabled[i]->forget();
    }
    enabled_count = 0;
}

void sonde_adapters_thread(struct sonde_thread *thread, bool starting)
{
    int saved_errno = errno;
    for (size_t i = 0; i < enabled_count; i++) {
        void (*hook)(struct sonde_thread *) =
            starting ? enabled[i]->thread_start : enabled[i]->thread_end;
        if (hook)
            hook(thread);
    }
    errno = saved_errno;
}

void sonde_adapters_call(struct sonde_thread *thread, struct sonde_path *path, bool entering)
{
    int saved_errno = errno;
    for (size_t i = 0; i < enabled_count; i++) {
        if (enabled[i]->call)
            enabled[i]->call(thread, path, entering);
    }
    errno = saved_errno;
}

void sonde_adapters_sample(struct sonde_thread *thread, uint32_t node)
{
    for (size_t i = 0; i < enabled_count; i++) {
        if (enabled[i]->sample)
            enabled[i]->sample(thread, node);
    }
}
