/* OpenSHMEM's start and end delimit the span, unless MPI was started first. */
#include "adapters/shmem/calls.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/span.h"
#include "runtime/store.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    LIFECYCLE_FUNCTIONS = 5
};

/* A program starts and ends OpenSHMEM on one thread. */
static struct {
    bool started;
    void *library;
    bool owns_span;
    struct sonde_region within_span[LIFECYCLE_FUNCTIONS];
} life;

static bool has_flag(uint32_t flag)
{
    return sonde_store_header()->flags & flag;
}

static bool is_span_open(void)
{
    return has_flag(SONDE_PROCESS_MPI_STARTED) && !has_flag(SONDE_PROCESS_MPI_ENDED);
}

const struct sonde_region *sonde_shmem_lifecycle_region(const struct sonde_region *region)
{
    if (!(sonde_process_options()->features & SONDE_FEATURE_SHMEM))
        return NULL;
    for (size_t i = 0; !life.owns_span && is_span_open() && i < LIFECYCLE_FUNCTIONS; i++) {
        struct sonde_region *twin = &life.within_span[i];
        if (!twin->name)
            *twin = (struct sonde_region){region->name, region->kind, SONDE_CLASS_OTHER};
        if (twin->name == region->name)
            return twin;
    }
    return region;
}

void sonde_shmem_starting(void)
{
    sonde_span_starting();
}

void sonde_shmem_started(const struct sonde_shmem_call *call)
{
    if (life.started)
        return;
    life.library = sonde_module_hold((uintptr_t)call->function->next);
    int (*my_pe)(void) = (int (*)(void))sonde_dlsym(life.library, "shmem_my_pe");
    int (*n_pes)(void) = (int (*)(void))sonde_dlsym(life.library, "shmem_n_pes");
    if (!my_pe || !n_pes)
        return;
    int pe = my_pe(), pe_count = n_pes();
    struct sonde_rec_header *header = sonde_store_header();
    life.started = true;
    life.owns_span = !is_span_open();
    if (sonde_process_options()->features & SONDE_FEATURE_SHMEM)
        sonde_shmem_groups_start(call, pe, pe_count);
    if (life.owns_span) {
        header->world_size = pe_count;
        header->rank = pe;
        sonde_span_started();
    } else if (header->rank != pe || header->world_size != pe_count) {
        sonde_store_note("PEs and MPI's ranks are numbered differently, so the rows of kind shmem "
                         "in the matrix cannot be trusted");
    }
}

void sonde_shmem_ending(void)
{
    if (life.owns_span && is_span_open())
        sonde_span_ending();
}

/* Open MPI's shmem_finalize ends MPI too, whoever started it. */
static bool has_ended_mpi(void)
{
    int ended = 0;
    int (*finalized)(int *) = (int (*)(int *))sonde_dlsym(life.library, "PMPI_Finalized");
    if (finalized)
        finalized(&ended);
    else
        dlerror();
    return ended;
}

void sonde_shmem_ended(void)
{
    if (!life.started || !(life.owns_span || has_ended_mpi()))
        return;
    if (is_span_open())
        sonde_span_ending();
    sonde_clock_refresh(sonde_store_header());
    sonde_store_flag(SONDE_PROCESS_MPI_FINALIZED);
}

static void end_implicitly(void)
{
    if (sonde_shmem_is_inside() || sonde_local.guard == SONDE_GUARD_BUSY)
        return; /* shmem_global_exit, or an abort */
    enum sonde_guard guard = sonde_guard_enter();
    sonde_shmem_ended();
    sonde_guard_set(guard);
}

/* This comes before the library's own handler, which was registered earlier. */
void sonde_shmem_end_at_exit(void)
{
    if (atexit(end_implicitly) != 0)
        sonde_store_count_loss();
}
