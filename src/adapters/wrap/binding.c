#include "adapters/wrap/binding.h"

#include "runtime/load.h"
#include "runtime/next.h"

#include <dlfcn.h>
#include <string.h>

enum {
    RET_INSTRUCTION = 0xc3
};

/* In trampoline.S. */
void *sonde_wrap_call_from(void *handle, const char *name, const char *version, void *function,
                           const void *landing);

static const void *find_ret_instruction(const struct dl_phdr_info *module)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && (segment->p_flags & PF_R))
            return memchr((const void *)(module->dlpi_addr + segment->p_vaddr), RET_INSTRUCTION,
                          segment->p_filesz);
    }
    return NULL;
}

/* Only the loader knows a module's scope, with RTLD_LOCAL and RTLD_DEEPBIND. It searches that of
 * the module to which dlsym will return. */
static void *look_up(const struct dl_phdr_info *asker, void *handle, const char *name,
                     const char *version)
{
    const void *landing = find_ret_instruction(asker);
    void *function = version ? (void *)dlvsym : sonde_dlsym_address();
    void *found = landing ? sonde_wrap_call_from(handle, name, version, function, landing) : NULL;
    if (!found)
        dlerror();
    return found;
}

/* An executable that takes a function's address offers its own linkage table in its place. */
static bool is_stand_in(void *address, struct dl_phdr_info *holder)
{
    Dl_info info;
    const Elf64_Sym *symbol = NULL;
    return sonde_module_at((uintptr_t)address, holder) && !holder->dlpi_name[0] &&
           dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx == SHN_UNDEF;
}

static void *find_definition(const struct dl_phdr_info *module, const char *name,
                             const char *version)
{
    struct dl_phdr_info holder;
    void *found = look_up(module, RTLD_DEFAULT, name, version);
    return is_stand_in(found, &holder) ? look_up(&holder, RTLD_NEXT, name, version) : found;
}

void *sonde_wrap_seen_by(const struct dl_phdr_info *module, const char *name)
{
    return find_definition(module, name, NULL);
}

void *sonde_wrap_binding(const struct dl_phdr_info *module, const struct sonde_import *import)
{
    void *bound = *import->slot;
    if (!import->for_plt || !sonde_module_contains(module, (uintptr_t)bound))
        return bound;
    const char *version = sonde_import_version(module, import);
    void *plain = find_definition(module, import->name, NULL);
    if (!version || sonde_address_is_ours((uintptr_t)plain))
        return plain;
    /* dlvsym passes over a definition without a version, which the loader would take. */
    struct dl_phdr_info definer;
    void *exact = find_definition(module, import->name, version);
    bool certain = sonde_module_at((uintptr_t)exact, &definer) &&
                   (!plain || sonde_module_contains(&definer, (uintptr_t)plain));
    return certain ? exact : NULL;
}
