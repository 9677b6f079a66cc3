#include "adapters/mpi/front/library.h"

#include "adapters/mpi/front/linkage.h"
#include "base/diag.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/store.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_VERSION_TEXT = 16 * 1024 /* twice the longest MPI_MAX_LIBRARY_VERSION_STRING */
};

static _Atomic(void *) library_handle;
static _Atomic(uintptr_t) library_address;

uintptr_t sonde_mpi_library_address(void)
{
    return library_address;
}

/* The global scope comes first: it has another tool's PMPI_ functions, and the executable's copies
 * of the library's objects. */
void *sonde_mpi_library_symbol(const char *name)
{
    void *symbol = sonde_dlsym(RTLD_DEFAULT, name);
    return symbol || !library_handle ? symbol : sonde_dlsym(library_handle, name);
}

static bool find_library(uintptr_t caller)
{
    /* A function that tools have no reason to define. */
    void *function = sonde_find_definition("PMPI_Get_version", caller);
    if (!function)
        return false;
    library_handle = sonde_module_hold((uintptr_t)function);
    library_address = (uintptr_t)function;
    return true;
}

static bool has_standard_abi(void)
{
    int (*get_version)(int *, int *) =
        (int (*)(int *, int *))sonde_mpi_library_symbol("PMPI_Abi_get_version");
    int major = -1;
    int minor = -1;
    return get_version && get_version(&major, &minor) == 0 && major == 1;
}

static const char *family_of(const char *version)
{
    static const char *const mpich_family[] = {"MPICH", "MVAPICH", "Intel(R) MPI", "ParaStation"};
    if (has_standard_abi())
        return "abi";
    if (sonde_mpi_library_symbol("ompi_mpi_comm_world"))
        return "openmpi";
    for (size_t i = 0; i < SONDE_COUNT_OF(mpich_family); i++) {
        if (strstr(version, mpich_family[i]))
            return "mpich";
    }
    return NULL;
}

static const struct sonde_mpi_module *load_family(const char *family, struct sonde_error *error)
{
    char name[32];
    snprintf(name, sizeof name, "mpi-%s", family);
    const struct sonde_mpi_module *module = sonde_load_part(name, "sonde_mpi_module", error);
    if (!module)
        return NULL;
    if (strcmp(module->version, SONDE_VERSION) != 0) {
        sonde_fail(error, "the adapter %s is from sonde %s", name, module->version);
        return NULL;
    }
    if (!module->connect(sonde_mpi_library_symbol)) {
        sonde_fail(error, "the library lacks functions of MPI 3.0");
        return NULL;
    }
    sonde_store_property("mpi.adapter", family);
    return module;
}

static const struct sonde_mpi_module *load_for_library(struct sonde_error *error)
{
    int (*get_version)(char *, int *) =
        (int (*)(char *, int *))sonde_mpi_library_symbol("PMPI_Get_library_version");
    char *version = calloc(1, MAX_VERSION_TEXT);
    int length = 0;
    if (!version) {
        sonde_fail(error, "out of memory");
        return NULL;
    }
    if (get_version)
        get_version(version, &length);
    const char *family = family_of(version);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    sonde_store_property("mpi.library", version);
    if (!family)
        sonde_fail(error, "there is no adapter for this MPI library (%s)", version);
    free(version);
    return family ? load_family(family, error) : NULL;
}

const struct sonde_mpi_module *sonde_mpi_load_module(uintptr_t caller)
{
    static _Atomic(const struct sonde_mpi_module *) loaded;
    static atomic_bool failed;
    if (loaded || failed)
        return loaded;

    struct sonde_error error = {"the MPI library has no profiling interface"};
    const struct sonde_mpi_module *module = find_library(caller) ? load_for_library(&error) : NULL;
    sonde_mpi_review_linkage();
    if (module) {
        loaded = module;
    } else if (!atomic_exchange(&failed, true)) {
        sonde_store_note("MPI calls were not measured: %s", error.text);
        if (sonde_store_header()->rank <= 0)
            sonde_say("MPI calls will not be measured: %s", error.text);
    }
    return module;
}
