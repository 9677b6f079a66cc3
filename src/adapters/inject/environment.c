/* Answers the libraries that ask the environment for a tool. */
#include "adapters/inject/inject.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"

struct question {
    const char *name;
    uintptr_t caller;
};

struct model {
    const char *variable;
    const char *name;
    const char *part, *entry;
    bool (*is_open)(struct question question); /* whether it is for sonde to answer; may be NULL */
};

static char *(*next_getenv)(const char *name);

__attribute__((constructor(101))) static void find_next_getenv(void)
{
    next_getenv = (char *(*)(const char *))sonde_dlsym(RTLD_NEXT, "getenv");
}

/* Allocators and sanitizers come here before the loader can be asked for anything. */
static char *real_getenv(const char *name)
{
    if (next_getenv)
        return next_getenv(name);
    size_t length = strlen(name);
    for (char **entry = environ; length && entry && *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

static void note_other_tool(const char *model, const char *variable)
{
    sonde_store_note("%s was not measured: %s names another tool", model, variable);
}

static bool lies_in(uintptr_t address, const char *pattern)
{
    struct dl_phdr_info module;
    return sonde_module_at(address, &module) &&
           sonde_module_matches(&module, (const char *const[]){pattern, NULL});
}

/* Programs read the variable too, and behave differently if they find a profiler. Where another
 * wrapper of getenv stands in between, the name still lies among the driver's constants. */
static bool is_cuda_driver(struct question question)
{
    static const char driver[] = "libcuda[.-]*";
    if (!lies_in(question.caller, driver) && !lies_in((uintptr_t)question.name, driver))
        return false;
    sonde_inject_saw_cuda();
    return true;
}

/* Whether `text` is among the constants that the variable's name comes from. */
static bool asker_knows(struct question question, const char *text)
{
    struct dl_phdr_info module;
    if (!sonde_module_at((uintptr_t)question.name, &module))
        return false;
    for (size_t i = 0; i < module.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module.dlpi_phdr[i];
        uintptr_t start = module.dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)question.name - start < segment->p_filesz)
            return memmem((const void *)start, segment->p_filesz, text, strlen(text) + 1);
    }
    return false;
}

static bool has_argument(const char *prefix)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *argument = NULL;
    size_t room = 0;
    bool found = false;
    while (file && !found && getdelim(&argument, &room, '\0', file) > 0)
        found = strncmp(argument, prefix, strlen(prefix)) == 0;
    free(argument);
    if (file)
        fclose(file);
    return found;
}

/* Kokkos aborts if two of its ways to name a tool disagree. */
static bool kokkos_has_no_argument(void)
{
    if (!has_argument("--kokkos-tools-lib"))
        return true;
    if (sonde_process_start())
        sonde_store_note("Kokkos was not measured: an argument of the program names another tool");
    return false;
}

static bool is_new_kokkos(struct question question)
{
    (void)question;
    if (!real_getenv(OLD_KOKKOS_VARIABLE))
        return kokkos_has_no_argument();
    if (sonde_process_start())
        note_other_tool("Kokkos", OLD_KOKKOS_VARIABLE);
    return false;
}

/* A Kokkos that knows the new variable asks for both, and warns if it gets the old one. */
static bool is_old_kokkos(struct question question)
{
    return !asker_knows(question, KOKKOS_VARIABLE) && kokkos_has_no_argument();
}

static bool is_other_openacc(struct question question)
{
    if (!lies_in(question.caller, "libgomp[.-]*"))
        return true;
    sonde_inject_into_libgomp(question.caller);
    return false;
}

static const struct model models[] = {
    {"ACC_PROFLIB", "OpenACC", "openacc", "acc_register_library", is_other_openacc},
    {"CUDA_INJECTION64_PATH", "CUDA", "cuda", "InitializeInjection", is_cuda_driver},
    {"NVTX_INJECTION64_PATH", "NVTX", "nvtx", "InitializeInjectionNvtx2", NULL},
    {KOKKOS_VARIABLE, "Kokkos", "kokkos", "kokkosp_init_library", is_new_kokkos},
    {OLD_KOKKOS_VARIABLE, "Kokkos", "kokkos", "kokkosp_init_library", is_old_kokkos},
};

/* The loader's own copy of the part's path, which lasts; or NULL. */
static char *part_path(const struct model *model)
{
    struct dl_phdr_info part;
    void *entry = sonde_inject_load(model->part, model->entry, model->name);
    return sonde_module_at((uintptr_t)entry, &part) ? (char *)part.dlpi_name : NULL;
}

static bool names_own_part(const struct model *model, const char *value)
{
    char path[PATH_MAX];
    struct stat own;
    struct stat named;
    snprintf(path, sizeof path, "%s/sonde/%s.so", sonde_library_folder(), model->part);
    return stat(path, &own) == 0 && stat(value, &named) == 0 && own.st_dev == named.st_dev &&
           own.st_ino == named.st_ino;
}

static char *answer(const struct model *model, struct question question, char *value)
{
    if (!sonde_inject_is_allowed())
        return value;
    if ((model->is_open && !model->is_open(question)) || !sonde_process_start())
        return value;
    if (!value)
        return part_path(model);
    if (!names_own_part(model, value))
        note_other_tool(model->name, model->variable);
    return value;
}

static __attribute__((noinline)) char *answer_guarded(const struct model *model,
                                                      struct question question, char *value)
{
    struct sonde_visit visit = sonde_visit_begin();
    if (visit.guard != SONDE_GUARD_BUSY)
        value = answer(model, question, value);
    sonde_visit_end(visit);
    return value;
}

/* Some drivers read their environment at each launch. */
static char *look_up(struct question question)
{
    char *value = real_getenv(question.name);
#pragma GCC unroll 8
    for (const struct model *model = models; model < models + SONDE_COUNT_OF(models); model++) {
        if (question.name[0] == model->variable[0] && strcmp(question.name, model->variable) == 0)
            return answer_guarded(model, question, value);
    }
    return value;
}

SONDE_EXPORT char *getenv(const char *name)
{
    return look_up((struct question){name, (uintptr_t)__builtin_return_address(0)});
}

SONDE_EXPORT char *secure_getenv(const char *name)
{
    if (getauxval(AT_SECURE))
        return NULL;
    return look_up((struct question){name, (uintptr_t)__builtin_return_address(0)});
}
