#include "adapters/openmp/constructs.h"

#include "adapters/openmp/teams.h"
#include "runtime/below.h"

static void close_work(struct sonde_omp_thread *self)
{
    struct sonde_omp_scope *work = sonde_omp_find(self, SONDE_OMP_SINGLE, SONDE_OMP_FOR_RUNTIME);
    if (work)
        sonde_omp_close(self, work, sonde_omp_now(self));
}

/* Within a construct that has no scope nothing gets one, so that ends find their beginnings. */
static struct sonde_omp_scope *open_or_skip(struct sonde_omp_thread *self, struct sonde_path *path,
                                            enum sonde_omp_construct construct, uintptr_t limit)
{
    struct sonde_omp_scope *scope =
        sonde_omp_open(self, self->skipped ? NULL : path, construct, limit, sonde_omp_now(self));
    self->skipped += !scope;
    return scope;
}

static struct sonde_omp_scope *find_or_unskip(struct sonde_omp_thread *self,
                                              enum sonde_omp_construct construct)
{
    if (SONDE_LIKELY(!self->skipped))
        return sonde_omp_find(self, construct, construct);
    self->skipped--;
    return NULL;
}

void sonde_omp_begin_wait(enum sonde_omp_construct construct, struct sonde_frame from)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    if (construct == SONDE_OMP_BARRIER && !self->skipped)
        close_work(self);
    struct sonde_path *path =
        self->skipped ? NULL : sonde_omp_path_from(self, from, &sonde_omp_regions[construct]);
    open_or_skip(self, path, construct, UINTPTR_MAX);
    sonde_omp_return(self);
}

void sonde_omp_end_wait(enum sonde_omp_construct construct)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    struct sonde_omp_scope *scope = find_or_unskip(self, construct);
    if (scope && construct == SONDE_OMP_BARRIER)
        sonde_omp_close_barrier(self, scope, sonde_omp_now(self));
    else if (scope)
        sonde_omp_close(self, scope, sonde_omp_now(self));
    sonde_omp_return(self);
}

static struct sonde_path *work_path(struct sonde_omp_thread *self,
                                    enum sonde_omp_construct construct, uintptr_t site)
{
    return sonde_path_below(self->thread, self->thread->scope->node,
                            sonde_omp_region_at(self->thread, construct, site));
}

void sonde_omp_begin_work(enum sonde_omp_construct construct, uintptr_t site)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    if (!self->skipped) {
        close_work(self);
        struct sonde_path *path = work_path(self, construct, site);
        sonde_omp_open(self, path, construct, UINTPTR_MAX, sonde_omp_now(self));
    }
    sonde_omp_return(self);
}

void sonde_omp_end_work(void)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    if (!self->skipped)
        close_work(self);
    sonde_omp_return(self);
}

void sonde_omp_count_work(enum sonde_omp_construct construct, uintptr_t site)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    struct sonde_path *path = self->thread->paused ? NULL : work_path(self, construct, site);
    if (path)
        path->calls->calls++;
    sonde_omp_return(self);
}

void sonde_omp_begin_reduction(void)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    open_or_skip(self, work_path(self, SONDE_OMP_REDUCTION, 0), SONDE_OMP_REDUCTION, UINTPTR_MAX);
    sonde_omp_return(self);
}

void sonde_omp_begin_task(const struct sonde_region *region, uintptr_t limit,
                          const void *interrupted)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    const struct sonde_omp_scope *share = sonde_omp_share(self);
    struct sonde_path *path = sonde_path_below(self->thread, share ? share->path->node : 0, region);
    struct sonde_omp_scope *task = open_or_skip(self, path, SONDE_OMP_TASK, limit);
    if (task)
        task->interrupted = interrupted;
    else if (path && !self->thread->paused)
        path->calls->calls++; /* its time stays in the task that it interrupted */
    sonde_omp_return(self);
}

void sonde_omp_end_task(bool finished)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    struct sonde_omp_scope *task = find_or_unskip(self, SONDE_OMP_TASK);
    if (task) {
        struct sonde_rec_calls *calls = task->path->calls;
        uint64_t before = calls->calls;
        sonde_omp_close(self, task, sonde_omp_now(self));
        if (!finished)
            calls->calls = before;
        if (self->parked)
            sonde_omp_update_seat(self);
    }
    sonde_omp_return(self);
}

bool sonde_omp_task_interrupted(const void *task)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return false;
    const struct sonde_omp_scope *running =
        self->skipped ? NULL : sonde_omp_find(self, SONDE_OMP_TASK, SONDE_OMP_TASK);
    bool interrupted = running && running->interrupted == task;
    sonde_omp_return(self);
    return interrupted;
}
