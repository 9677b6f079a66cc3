#include "adapters/counters/sources/papi_library.h"

#ifdef SONDE_PAPI_LIBRARY

#include "adapters/counters/sources/papi_formula.h"

#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>

enum {
    CPU_COMPONENT = 0,
    USER_LEVEL = 0x08, /* libpfm's PFM_PLM3: by default PAPI counts user code only */
};

static struct {
    bool was_tried;
    struct sonde_error failure;
    __typeof__(PAPI_library_init) *library_init;
    __typeof__(PAPI_event_name_to_code) *event_name_to_code;
    __typeof__(PAPI_get_event_info) *get_event_info;
    __typeof__(PAPI_get_component_info) *get_component_info;
    __typeof__(PAPI_enum_cmp_event) *enum_cmp_event;
    /* Of libpfm, which is part of PAPI or beside it. */
    int (*encode)(const char *name, int levels, void *attr, char **full_name, int *index);
} papi;

static bool bind_functions(void *library)
{
    return (*(void **)&papi.library_init = dlsym(library, "PAPI_library_init")) &&
           (*(void **)&papi.event_name_to_code = dlsym(library, "PAPI_event_name_to_code")) &&
           (*(void **)&papi.get_event_info = dlsym(library, "PAPI_get_event_info")) &&
           (*(void **)&papi.get_component_info = dlsym(library, "PAPI_get_component_info")) &&
           (*(void **)&papi.enum_cmp_event = dlsym(library, "PAPI_enum_cmp_event")) &&
           (*(void **)&papi.encode = dlsym(library, "pfm_get_perf_event_encoding"));
}

/* PAPI serves only callers that were built for its own major and minor version. */
static bool load(struct sonde_error *error)
{
    char name[32];
    snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    void *library = dlmopen(LM_ID_NEWLM, SONDE_PAPI_LIBRARY, RTLD_NOW);
    if (!library)
        library = dlmopen(LM_ID_NEWLM, name, RTLD_NOW);
    if (!library || !bind_functions(library))
        return sonde_fail(error, "cannot load PAPI: %s", dlerror());
    int result = papi.library_init(PAPI_VER_CURRENT);
    if (result != PAPI_VER_CURRENT)
        return sonde_fail(error, "PAPI did not start: its error %d", result);
    const PAPI_component_info_t *cpu = papi.get_component_info(CPU_COMPONENT);
    if (!cpu || cpu->disabled)
        return sonde_fail(error, "PAPI cannot use this processor: %s",
                          cpu ? cpu->disabled_reason : "it has no component for it");
    return true;
}

bool sonde_papi_load(struct sonde_error *error)
{
    if (!papi.was_tried)
        load(&papi.failure);
    papi.was_tried = true;
    *error = papi.failure;
    return !error->text[0];
}

static bool encode(const char *name, struct perf_event_attr *event, struct sonde_error *error)
{
    /* libpfm may know a longer structure than the kernel's header does. */
    union {
        struct perf_event_attr attr;
        char room[1024];
    } found = {.room = {0}};
    found.attr.size = PERF_ATTR_SIZE_VER1;
    if (papi.encode(name, USER_LEVEL, &found, NULL, NULL) != 0)
        return sonde_fail(error, "libpfm has no encoding for %s", name);
    *event = (struct perf_event_attr){.type = found.attr.type,
                                      .config = found.attr.config,
                                      .config1 = found.attr.config1,
                                      .config2 = found.attr.config2,
                                      .exclude_user = found.attr.exclude_user,
                                      .exclude_kernel = found.attr.exclude_kernel};
    if (sonde_perf_happens_in_kernel(event))
        event->exclude_kernel = 0;
    return true;
}

static bool derive(const PAPI_event_info_t *info, struct sonde_perf_recipe *recipe,
                   struct sonde_error *error)
{
    recipe->count = info->count;
    if (!info->count)
        return sonde_fail(error, "PAPI does not have it on this processor");
    if (info->count > SONDE_PERF_TERMS || !sonde_papi_weigh(info->derived, info->postfix, recipe))
        return sonde_fail(error, "PAPI defines it as a ratio or a rate; count its parts");
    for (size_t i = 0; i < recipe->count; i++) {
        if (!encode(info->name[i], &recipe->events[i], error))
            return false;
    }
    return true;
}

static bool translate_native(const char *name, const PAPI_event_info_t *info,
                             struct sonde_perf_recipe *recipe, struct sonde_error *error)
{
    *recipe = (struct sonde_perf_recipe){.count = 1, .weights = {1}};
    if (info->component_index != CPU_COMPONENT)
        return sonde_fail(error, "of PAPI's components, sonde reads only the processor's");
    return encode(name, recipe->events, error);
}

enum sonde_open_result sonde_papi_translate(const char *name, struct sonde_perf_recipe *recipe,
                                            struct sonde_error *error)
{
    PAPI_event_info_t info;
    int code = 0;
    if (papi.event_name_to_code((char *)name, &code) != PAPI_OK ||
        papi.get_event_info(code, &info) != PAPI_OK)
        return SONDE_OPEN_UNKNOWN;
    bool translated = IS_NATIVE(code) ? translate_native(name, &info, recipe, error)
                                      : derive(&info, recipe, error);
    return translated ? SONDE_OPENED : SONDE_OPEN_UNAVAILABLE;
}

void sonde_papi_names(void (*visit)(void *context, const char *name, const char *about),
                      void *context)
{
    static const int kinds[] = {PAPI_PRESET_MASK, PAPI_NATIVE_MASK};
    for (size_t i = 0; i < SONDE_COUNT_OF(kinds); i++) {
        int code = kinds[i];
        for (int step = PAPI_ENUM_FIRST; papi.enum_cmp_event(&code, step, CPU_COMPONENT) == PAPI_OK;
             step = PAPI_ENUM_EVENTS) {
            PAPI_event_info_t info;
            if (papi.get_event_info(code, &info) == PAPI_OK)
                visit(context, info.symbol, info.long_descr);
        }
    }
}

#else

bool sonde_papi_load(struct sonde_error *error)
{
    return sonde_fail(error, "sonde was built without PAPI");
}

enum sonde_open_result sonde_papi_translate(const char *name, struct sonde_perf_recipe *recipe,
                                            struct sonde_error *error)
{
    (void)name, (void)recipe, (void)error;
    return SONDE_OPEN_UNKNOWN;
}

void sonde_papi_names(void (*visit)(void *context, const char *name, const char *about),
                      void *context)
{
    (void)visit, (void)context;
}

#endif
