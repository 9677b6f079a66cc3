#include "runtime/unwind/modules.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/lock.h"
#include "runtime/arch.h"
#include "runtime/unwind/image.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/module_files.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

/* glibc's struct dl_find_object, spelt out so that a build on an older glibc can use a newer. */
struct loader_answer {
    uint64_t flags;
    uintptr_t start, end;
    const struct link_map *map;
    uintptr_t eh_frame_hdr;
    uint64_t reserved[7];
};

/* A place where a module is, or once was, loaded. */
struct mapping {
    struct mapping *older;
    struct sonde_module module;
    uintptr_t code_start, code_end;
    uint64_t content, name; /* hashes, which tell whether it is still the same module */
    uint64_t answer;        /* a hash of the loader's last answer about it */
    uint64_t epoch;         /* when it was last seen to be loaded */
    bool identified;
};

static int (*ask_loader)(void *address, struct loader_answer *answer);
static uintptr_t context_start;
static struct dl_phdr_info libc;
static atomic_uint_fast64_t epoch = 1;
static atomic_uint unloading; /* calls of dlclose in progress */

static struct sonde_lock lock; /* never held while waiting for the loader's */
static struct sonde_arena arena;
static struct mapping *_Atomic mappings;

uint64_t sonde_modules_epoch(void)
{
    return unloading ? 0 : epoch;
}

static bool is_current(const struct mapping *mapping)
{
    return mapping->epoch == epoch && !unloading;
}

static uint64_t hash_segments(const struct dl_phdr_info *image)
{
    return sonde_hash_bytes(0, image->dlpi_phdr, image->dlpi_phnum * sizeof *image->dlpi_phdr);
}

static void find_code(struct mapping *mapping)
{
    const struct dl_phdr_info *image = &mapping->module.image;
    mapping->code_start = mapping->code_end = 0;
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &image->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (!mapping->code_start)
            mapping->code_start = image->dlpi_addr + segment->p_vaddr;
        mapping->code_end = image->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
}

static struct mapping *mapping_at(uintptr_t bias)
{
    for (struct mapping *mapping = mappings; mapping; mapping = mapping->older) {
        if (mapping->module.image.dlpi_addr == bias)
            return mapping;
    }
    struct mapping *mapping = sonde_arena_alloc(&arena, sizeof *mapping);
    if (mapping) {
        mapping->older = mappings;
        mappings = mapping;
    }
    return mapping;
}

/* Notes that `image` is loaded now. */
static struct mapping *enter(const struct dl_phdr_info *image)
{
    struct mapping *mapping = mapping_at(image->dlpi_addr);
    if (!mapping)
        return NULL;
    const uint8_t *build_id;
    size_t id_size = sonde_image_build_id(image, &build_id);
    uint64_t content = hash_segments(image);
    uint64_t name = sonde_hash_bytes(sonde_hash_bytes(0, build_id, id_size), image->dlpi_name,
                                     strlen(image->dlpi_name));
    /* Without a build id, only the file can tell a library from a rebuilt one in its place. */
    bool vouched = id_size || is_current(mapping) || sonde_image_is_executable(image);
    if (!vouched || content != mapping->content || name != mapping->name)
        mapping->identified = false;
    mapping->module.image = (struct dl_phdr_info){.dlpi_addr = image->dlpi_addr,
                                                  .dlpi_name = image->dlpi_name,
                                                  .dlpi_phdr = image->dlpi_phdr,
                                                  .dlpi_phnum = image->dlpi_phnum};
    mapping->content = content;
    mapping->name = name;
    mapping->epoch = epoch;
    find_code(mapping);
    return mapping;
}

static bool hand_out(struct mapping *mapping, uintptr_t address, struct sonde_module *module)
{
    if (!mapping || !sonde_image_extent(&mapping->module.image, address, PF_X))
        return false;
    if (!mapping->identified)
        sonde_module_files_identify(&mapping->module);
    mapping->identified = true;
    *module = mapping->module;
    return true;
}

/* The whole answer is compared because glibc also unloads some modules without calling dlclose. */
static struct mapping *mapping_for(const struct loader_answer *answer)
{
    uint64_t hash = sonde_hash_add(sonde_hash_add(answer->start, answer->end),
                                   sonde_hash_add((uintptr_t)answer->map, answer->eh_frame_hdr));
    for (struct mapping *mapping = mappings; mapping; mapping = mapping->older) {
        if (mapping->answer == hash && is_current(mapping))
            return mapping;
    }
    struct dl_phdr_info image;
    if (!sonde_image_from_link_map(answer->map, answer->start, &image))
        return NULL;
    struct mapping *mapping = enter(&image);
    if (mapping)
        mapping->answer = hash;
    return mapping;
}

static bool find_by_asking(uintptr_t address, struct sonde_module *module)
{
    struct loader_answer answer;
    if (ask_loader((void *)address, &answer) != 0)
        return false;
    sonde_lock(&lock);
    bool found = hand_out(mapping_for(&answer), address, module);
    sonde_unlock(&lock);
    return found;
}

/* A dlclose in progress may have removed it, or have begun the next epoch and not yet seen it. */
static bool seems_loaded(const struct mapping *mapping)
{
    const struct dl_phdr_info *image = &mapping->module.image;
    return is_current(mapping) ||
           (unloading && mapping->epoch + unloading >= epoch &&
            sonde_memory_probe((uintptr_t)image->dlpi_phdr,
                               image->dlpi_phnum * sizeof *image->dlpi_phdr) &&
            hash_segments(image) == mapping->content);
}

static bool find_among_known(uintptr_t address, struct sonde_module *module)
{
    sonde_lock(&lock);
    struct mapping *mapping = mappings;
    while (mapping && !(address >= mapping->code_start && address < mapping->code_end &&
                        seems_loaded(mapping)))
        mapping = mapping->older;
    bool found = hand_out(mapping, address, module);
    sonde_unlock(&lock);
    return found;
}

struct search {
    uintptr_t address;
    struct sonde_module *module;
};

static int take_if_holder(struct dl_phdr_info *image, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    if (!sonde_image_extent(image, search->address, PF_X))
        return false;
    sonde_lock(&lock);
    bool found = hand_out(enter(image), search->address, search->module);
    sonde_unlock(&lock);
    return found;
}

bool sonde_modules_find(uintptr_t address, bool in_handler, struct sonde_module *module)
{
    if (ask_loader)
        return find_by_asking(address, module);
    if (in_handler)
        return find_among_known(address, module);
    return dl_iterate_phdr(take_if_holder, &(struct search){address, module});
}

static int survey_module(struct dl_phdr_info *image, size_t size, void *starting)
{
    (void)size;
    sonde_lock(&lock);
    if (!ask_loader)
        enter(image);
    if (*(bool *)starting && !sonde_image_is_executable(image) &&
        sonde_image_extent(image, (uintptr_t)survey_module, PF_X))
        sonde_module_files_set_own(image);
    if (*(bool *)starting && sonde_image_extent(image, context_start, PF_X))
        libc = *image;
    sonde_unlock(&lock);
    return 0;
}

/* The caller need not be inside the runtime, so no handler may walk while this holds the lock. */
static void survey(bool starting)
{
    int saved_errno = errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    dl_iterate_phdr(survey_module, &starting);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

void sonde_modules_refresh(void)
{
    if (!ask_loader)
        survey(false);
}

/* glibc neither exports that address nor marks the code there as outermost. */
static uintptr_t find_context_start(void)
{
    uintptr_t stack[32] = {0};
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, sonde_modules_refresh, 0); /* any function will do: it never runs */
    return sonde_arch_context_return(&context);
}

bool sonde_modules_is_context_start(uintptr_t address)
{
    return address == context_start;
}

bool sonde_modules_is_libc_code(uintptr_t address)
{
    return sonde_image_extent(&libc, address, PF_X);
}

static void start(void *lookup)
{
    ask_loader = (int (*)(void *, struct loader_answer *))lookup;
    context_start = find_context_start();
    epoch++;
    survey(true);
}

void sonde_modules_start(void)
{
    if (context_start) /* the child of a fork must not wait for the loader's lock */
        return;
    void *lookup = dlsym(RTLD_DEFAULT, "_dl_find_object");
    if (!lookup)
        dlerror(); /* the program must not find sonde's error */
    start(lookup);
}

void sonde_modules_start_without_lookup(void)
{
    start(NULL);
}

void sonde_modules_unloading(void)
{
    unloading++;
}

void sonde_modules_unloaded(void)
{
    epoch++;
    if (context_start) /* that is, once started */
        sonde_modules_refresh();
    if (unloading) /* unless a destructor has forked, and this is the child */
        unloading--;
}

/* The list survives, since it is whole at every instant and the loader's lock may be stuck. */
void sonde_modules_forget(void)
{
    sonde_unlock(&lock);
    arena = (struct sonde_arena){0};
    sonde_module_files_forget();
    for (struct mapping *mapping = mappings; mapping; mapping = mapping->older) {
        mapping->identified = false;
        if (is_current(mapping))
            mapping->epoch++;
    }
    epoch++;
    unloading = 0;
}
