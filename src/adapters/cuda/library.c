#include "adapters/cuda/library.h"

#include "runtime/next.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

struct sonde_cupti sonde_cupti;

static const struct {
    const char *name;
    void *slot;
} functions[] = {
    {"cuptiGetResultString", &sonde_cupti.result_text},
    {"cuptiSubscribe", &sonde_cupti.subscribe},
    {"cuptiUnsubscribe", &sonde_cupti.unsubscribe},
    {"cuptiEnableDomain", &sonde_cupti.enable_domain},
    {"cuptiActivityRegisterCallbacks", &sonde_cupti.register_buffers},
    {"cuptiActivityRegisterTimestampCallback", &sonde_cupti.register_clock},
    {"cuptiActivityEnable", &sonde_cupti.enable},
    {"cuptiActivityFlushAll", &sonde_cupti.flush},
    {"cuptiActivityGetNextRecord", &sonde_cupti.next_record},
    {"cuptiActivityGetNumDroppedRecords", &sonde_cupti.dropped},
};

static int is_cupti(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size, (void)context;
    return strstr(module->dlpi_name, "/libcupti") != NULL;
}

bool sonde_cupti_open(struct sonde_error *error)
{
    /* CUPTI serves one client, and the program's own would fail when it came to subscribe. */
    if (dl_iterate_phdr(is_cupti, NULL))
        return sonde_fail(error, "the program or another tool has loaded CUPTI, and keeps it");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/libcupti.so.%d", SONDE_CUPTI_FOLDER, CUDA_VERSION / 1000);
    const char *name = strrchr(path, '/') + 1;
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return sonde_fail(error, "add the folder of %s to LD_LIBRARY_PATH (%s)", name, dlerror());
    for (size_t i = 0; i < SONDE_COUNT_OF(functions); i++) {
        void *function = sonde_dlsym(library, functions[i].name);
        if (!function)
            return sonde_fail(error, "%s lacks %s", name, functions[i].name);
        memcpy(functions[i].slot, &function, sizeof function);
    }
    return true;
}

bool sonde_cupti_check(CUptiResult result, const char *action, struct sonde_error *error)
{
    if (result == CUPTI_SUCCESS)
        return true;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return sonde_fail(error, "another tool has taken CUPTI");
    const char *text = NULL;
    sonde_cupti.result_text(result, &text);
    return sonde_fail(error, "CUPTI failed to %s (%s)", action, text ? text : "no reason given");
}
