/* The names in the imaginary program. */
#include "model.h"

#include "analysis/symbol_files.h"
#include "analysis/symbol_store.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

static const char *const components[COMPONENTS] = {"barotropic", "baroclinic", "tracers", "mixing",
                                                   "ice",        "forcing",    "tides",   "biology",
                                                   "rivers",     "diagnostics"};
static const char *const routines[ROUTINES_PER_COMPONENT] = {"solve", "advect", "diffuse", "filter",
                                                             "update"};
static const char *const kernels[KERNELS] = {"stencil", "fluxes", "limiter", "columns", "edges"};

struct sonde_rec_module *model_module(void)
{
    size_t words = (sizeof(struct sonde_rec_module) + sizeof MODEL_PROGRAM + 7) / 8;
    struct sonde_rec_module *module = sonde_calloc(words, 8);
    module->entry = (struct sonde_rec_entry){SONDE_REC_MODULE, (uint16_t)words};
    module->id = 1;
    module->build_id_size = sizeof MODEL_BUILD_ID;
    memcpy(module->build_id, MODEL_BUILD_ID, sizeof MODEL_BUILD_ID);
    memcpy(module->path, MODEL_PROGRAM, sizeof MODEL_PROGRAM);
    return module;
}

static char *routine_name(unsigned routine, const char *kernel)
{
    return sonde_format("%s_%s%s%s", components[routine / ROUTINES_PER_COMPONENT],
                        routines[routine % ROUTINES_PER_COMPONENT], *kernel ? "_" : "", kernel);
}

static char *function_name(unsigned function)
{
    static const char *const first[] = {"main", "exchange_halo", "global_sum"};
    if (function < FIRST_COMPONENT)
        return sonde_strdup(first[function]);
    if (function < FIRST_ROUTINE)
        return sonde_strdup(components[function - FIRST_COMPONENT]);
    if (function < FIRST_KERNEL)
        return routine_name(function - FIRST_ROUTINE, "");
    unsigned kernel = function - FIRST_KERNEL;
    return routine_name(kernel / KERNELS, kernels[kernel % KERNELS]);
}

static uint32_t add_binary(struct sonde_symbol_store *store)
{
    struct sonde_rec_module *module = model_module();
    char *stamp = sonde_symbol_files_stamp(module);
    char *identity = sonde_format("%s %s", stamp, module->path);
    uint32_t binary = sonde_symbol_store_intern(store, identity);
    free(identity);
    free(stamp);
    free(module);
    return binary;
}

char *model_symbols(size_t *size)
{
    struct sonde_symbol_store store = {0};
    uint32_t binary = add_binary(&store);
    for (unsigned function = 0; function < FUNCTIONS; function++) {
        char *name = function_name(function);
        for (unsigned line = 0; line < LINES; line++) {
            struct sonde_location location = {name, name, "/opt/ocean/src/ocean.c",
                                              10 + function * (LINES + 4) + line, true};
            sonde_symbol_store_put(
                &store, &(struct sonde_symbol_entry){model_address(function, line), binary,
                                                     SONDE_SYMBOL_RESOLVED, 1, &location});
        }
        free(name);
    }
    char *bytes = sonde_symbol_store_encode(&store, size);
    sonde_symbol_store_free(&store);
    return bytes;
}
