#include "adapters/openmp/sites.h"

#include "base/lock.h"
#include "record/format_openmp.h"
#include "runtime/store.h"
#include "runtime/unwind/modules.h"

#include <errno.h>

const struct sonde_region sonde_omp_regions[SONDE_OMP_CONSTRUCTS] = {
    [SONDE_OMP_PARALLEL] = {"omp parallel", SONDE_KIND_OPENMP, SONDE_CLASS_PARALLEL},
    [SONDE_OMP_TASK] = {"omp task", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_SINGLE] = {"omp single", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_SECTIONS] = {"omp sections", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_FOR] = {"omp for", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_FOR_STATIC] = {"omp for static", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_FOR_DYNAMIC] = {"omp for dynamic", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_FOR_GUIDED] = {"omp for guided", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_FOR_RUNTIME] = {"omp for runtime", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_REDUCTION] = {"omp reduction", SONDE_KIND_OPENMP, SONDE_CLASS_WORK},
    [SONDE_OMP_FORK] = {"omp fork", SONDE_KIND_OPENMP, SONDE_CLASS_MANAGEMENT},
    [SONDE_OMP_IDLE] = {"omp idle", SONDE_KIND_OPENMP, SONDE_CLASS_IDLE},
    [SONDE_OMP_CLOSING_BARRIER] = {"omp closing barrier", SONDE_KIND_OPENMP, SONDE_CLASS_BARRIER},
    [SONDE_OMP_BARRIER] = {"omp barrier", SONDE_KIND_OPENMP, SONDE_CLASS_BARRIER},
    [SONDE_OMP_CRITICAL] = {"omp critical", SONDE_KIND_OPENMP, SONDE_CLASS_LOCK},
    [SONDE_OMP_LOCK] = {"omp lock", SONDE_KIND_OPENMP, SONDE_CLASS_LOCK},
    [SONDE_OMP_ATOMIC] = {"omp atomic", SONDE_KIND_OPENMP, SONDE_CLASS_LOCK},
    [SONDE_OMP_ORDERED] = {"omp ordered", SONDE_KIND_OPENMP, SONDE_CLASS_LOCK},
    [SONDE_OMP_TASKWAIT] = {"omp taskwait", SONDE_KIND_OPENMP, SONDE_CLASS_WAIT},
    [SONDE_OMP_TASKGROUP] = {"omp taskgroup", SONDE_KIND_OPENMP, SONDE_CLASS_WAIT},
    [SONDE_OMP_TASKLOOP] = {"omp taskloop", SONDE_KIND_OPENMP, SONDE_CLASS_WAIT},
    [SONDE_OMP_COPYPRIVATE] = {"omp copyprivate", SONDE_KIND_OPENMP, SONDE_CLASS_WAIT},
    [SONDE_OMP_DOACROSS] = {"omp doacross", SONDE_KIND_OPENMP, SONDE_CLASS_WAIT},
};

static struct sites {
    struct sonde_lock lock;
    struct sonde_map known; /* with the module in the key: another may come to the same address */
    struct sonde_arena arena;
} sites;

void sonde_omp_sites_forget(void)
{
    sites = (struct sites){0};
}

static struct sonde_omp_site *define_site(enum sonde_omp_construct construct, uintptr_t address,
                                          const struct sonde_module *module)
{
    struct sonde_omp_site *site = sonde_arena_alloc(&sites.arena, sizeof *site);
    if (!site)
        return NULL;
    site->region = sonde_omp_regions[construct];
    site->address = address;
    uint32_t region = sonde_tree_region(&site->region);
    struct sonde_rec_openmp_site *entry =
        region ? sonde_store_begin(SONDE_REC_OPENMP_SITE, sizeof *entry, NULL) : NULL;
    if (entry) {
        entry->region = region;
        entry->module = module->id;
        entry->address = address - (module->id ? module->image.dlpi_addr : 0);
        sonde_store_commit();
    }
    return site;
}

struct sonde_omp_site *sonde_omp_site_find(struct sonde_thread *thread,
                                           enum sonde_omp_construct construct, uintptr_t address)
{
    int saved_errno = errno;
    struct sonde_module module;
    if (!sonde_modules_find(address, false, &module))
        module = (struct sonde_module){0};
    uint64_t kind = (uint64_t)module.id << 32 | construct;

    sonde_lock(&sites.lock);
    struct sonde_omp_site *site = (void *)sonde_map_get(&sites.known, kind, address);
    if (!site && (site = define_site(construct, address, &module)))
        sonde_map_put(&sites.known, kind, address, (uintptr_t)site);
    sonde_unlock(&sites.lock);

    if (site)
        sonde_thread_remember(thread, (uintptr_t)&sonde_omp_regions[construct], address,
                              (uintptr_t)site);
    errno = saved_errno;
    return site;
}
