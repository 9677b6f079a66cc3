/* Decides whether accelerators are measured, and sees CUDA through the end of the process. */
#include "runtime/adapter.h"

#include "adapters/inject/inject.h"
#include "adapters/inject/ranges.h"
#include "adapters/sampling/life.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/process_record.h"
#include "runtime/store.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SECTION_NAMES = 2048 /* bytes that are searched */
};

atomic_bool sonde_inject_driver_reports_work;

static atomic_bool saw_cuda;
static void (*_Atomic flush_records)(void);

bool sonde_inject_is_allowed(void)
{
    return sonde_process_options()->features & SONDE_FEATURE_GPU && !sonde_process_is_bystander();
}

bool sonde_inject_is_wanted(void)
{
    return sonde_inject_is_allowed() && sonde_process_start();
}

void *sonde_inject_load(const char *part, const char *symbol, const char *model)
{
    struct sonde_error error;
    void *address = sonde_load_part(part, symbol, &error);
    if (!address)
        sonde_store_note("%s was not measured: sonde's adapter is missing or unusable (%s)", model,
                         error.text);
    return address;
}

void sonde_inject_saw_cuda(void)
{
    saw_cuda = true;
}

void sonde_inject_announce_courier(void)
{
    sonde_life_announce_own_thread();
}

void sonde_inject_flush_with(void (*flush)(void))
{
    flush_records = flush;
}

static int module_matches(struct dl_phdr_info *module, size_t size, void *pattern)
{
    (void)size;
    return sonde_module_matches(module, (const char *const[]){pattern, NULL});
}

static bool is_loaded(const char *pattern)
{
    return dl_iterate_phdr(module_matches, (void *)pattern);
}

static bool has_section(int fd, const char *name)
{
    ElfW(Ehdr) file;
    ElfW(Shdr) section;
    char names[MAX_SECTION_NAMES];
    if (pread(fd, &file, sizeof file, 0) != sizeof file || !file.e_shoff ||
        pread(fd, &section, sizeof section, file.e_shoff + file.e_shstrndx * sizeof section) !=
            sizeof section)
        return false;
    size_t wanted = section.sh_size < sizeof names ? section.sh_size : sizeof names;
    ssize_t size = pread(fd, names, wanted, section.sh_offset);
    return size > 0 && memmem(names, size, name, strlen(name) + 1);
}

/* nvcc links the runtime statically, and without a driver that gives no sign of itself. */
static bool was_built_by_nvcc(void)
{
    int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool found = has_section(fd, ".nv_fatbin");
    close(fd);
    return found;
}

static void explain_absent_cuda(void)
{
    if (!is_loaded("libcudart[.-]*") && !was_built_by_nvcc())
        return;
    if (is_loaded("libcuda[.-]*"))
        sonde_store_note("CUDA was not measured: its driver never asked sonde for a tool. If the "
                         "program did use CUDA, set CUDA_INJECTION64_PATH=%s/sonde/cuda.so",
                         sonde_library_folder());
    else
        sonde_store_note("CUDA was not measured: there is no driver (libcuda.so.1), or the "
                         "program never called it");
}

static void on_moment(enum sonde_moment moment)
{
    void (*flush)(void) = flush_records;
    if (flush && (moment == SONDE_MOMENT_PARALLEL_ENDING || moment == SONDE_MOMENT_FINISH))
        flush();
    if (moment == SONDE_MOMENT_FINISH && !saw_cuda)
        explain_absent_cuda();
}

static void forget(void)
{
    flush_records = NULL; /* CUDA does not survive a fork */
    sonde_ranges_forget();
}

const struct sonde_adapter sonde_inject_adapter = {
    .feature = SONDE_FEATURE_GPU, .moment = on_moment, .forget = forget};
