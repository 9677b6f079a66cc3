#include "runtime/load.h"

#include "runtime/next.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool sonde_module_contains(const struct dl_phdr_info *module, uintptr_t address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

struct search {
    uintptr_t address; /* 0 to take a module by its place */
    size_t place;
    struct dl_phdr_info *found;
};

static int visit_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (search->address ? !sonde_module_contains(module, search->address) : search->place-- > 0)
        return 0;
    *search->found = (struct dl_phdr_info){.dlpi_addr = module->dlpi_addr,
                                           .dlpi_name = module->dlpi_name,
                                           .dlpi_phdr = module->dlpi_phdr,
                                           .dlpi_phnum = module->dlpi_phnum};
    return 1;
}

bool sonde_module_at(uintptr_t address, struct dl_phdr_info *module)
{
    return address && dl_iterate_phdr(visit_module, &(struct search){address, 0, module});
}

bool sonde_module_in_place(size_t place, struct dl_phdr_info *module)
{
    return dl_iterate_phdr(visit_module, &(struct search){0, place, module});
}

bool sonde_module_matches(const struct dl_phdr_info *module, const char *const *patterns)
{
    const char *slash = strrchr(module->dlpi_name, '/');
    for (; *patterns; patterns++) {
        if (fnmatch(*patterns, slash ? slash + 1 : module->dlpi_name, 0) == 0)
            return true;
    }
    return false;
}

bool sonde_address_is_ours(uintptr_t address)
{
    struct dl_phdr_info ours;
    return sonde_module_at((uintptr_t)visit_module, &ours) && sonde_module_contains(&ours, address);
}

static void *open_loaded(const struct dl_phdr_info *module)
{
    void *handle = module->dlpi_name[0] ? dlopen(module->dlpi_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        dlerror();
    return handle;
}

void *sonde_module_hold(uintptr_t address)
{
    struct dl_phdr_info module;
    return sonde_module_at(address, &module) ? open_loaded(&module) : NULL;
}

/* `definition`, unless it is a wrapper in libsonde.so or in a library preloaded with it. */
static void *unless_ours(void *definition)
{
    static const char *const companions[] = {"libsonde-*.so", NULL};
    struct dl_phdr_info module;
    bool ours = sonde_module_at((uintptr_t)definition, &module) &&
                (sonde_module_contains(&module, (uintptr_t)visit_module) ||
                 sonde_module_matches(&module, companions));
    return ours ? NULL : definition;
}

static void *find_in_scope_of(const struct dl_phdr_info *module, const char *name)
{
    static void *real_dlclose;
    void *handle = open_loaded(module);
    if (!handle)
        return NULL;
    void *definition = sonde_dlsym(handle, name);
    /* Past sonde's wrapper, since this unloads nothing. */
    ((int (*)(void *))sonde_next(&real_dlclose, "dlclose"))(handle);
    return unless_ours(definition);
}

void *sonde_find_definition(const char *name, uintptr_t caller)
{
    struct dl_phdr_info module;
    void *definition = unless_ours(sonde_dlsym(RTLD_NEXT, name));
    if (!definition && sonde_module_at(caller, &module))
        definition = find_in_scope_of(&module, name);
    for (size_t place = 0; !definition && sonde_module_in_place(place, &module); place++)
        definition = find_in_scope_of(&module, name);
    sonde_module_hold((uintptr_t)definition);
    return definition;
}

void *sonde_need_definition(const char *name, uintptr_t caller)
{
    const int loader_failure = 127; /* the exit status after the loader's "undefined symbol" */
    void *definition = sonde_find_definition(name, caller);
    if (definition)
        return definition;
    sonde_say("undefined symbol %s: the program calls it, but no loaded library has it", name);
    _exit(loader_failure);
}

/* Early, because LD_PRELOAD may give a relative path and the program may change its directory. */
static char our_folder[PATH_MAX];

__attribute__((constructor(101))) static void find_our_folder(void)
{
    struct dl_phdr_info ours;
    if (our_folder[0] || !sonde_module_at((uintptr_t)visit_module, &ours) ||
        !realpath(ours.dlpi_name, our_folder))
        return;
    char *slash = strrchr(our_folder, '/');
    if (slash)
        *slash = '\0';
}

const char *sonde_library_folder(void)
{
    find_our_folder();
    return our_folder;
}

void *sonde_load_part(const char *part, const char *symbol, struct sonde_error *error)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/sonde/%s.so", sonde_library_folder(), part);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *address = handle ? sonde_dlsym(handle, symbol) : NULL;
    if (!address)
        sonde_fail(error, "cannot load %s", handle ? path : dlerror());
    return address;
}
