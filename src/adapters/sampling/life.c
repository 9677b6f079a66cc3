#include "adapters/sampling/life.h"

#include "base/lock.h"
#include "base/nanoseconds.h"
#include "runtime/control.h"
#include "runtime/store.h"

#include <pthread.h>
#include <string.h>

struct life {
    struct sonde_lock lock;
    struct sonde_rec_life *entry;
    bool paused, is_own;
    pid_t tid;
    clockid_t clock;
    uint64_t last_reading_ns;
    uint64_t unsampled_ns;
};

static _Thread_local bool made_by_mpi, made_by_sonde, initialises_mpi;

static struct life *life_of(const struct sonde_thread *thread)
{
    return __atomic_load_n(&thread->parts[SONDE_PART_SAMPLER], __ATOMIC_ACQUIRE);
}

static struct life *add_life(struct sonde_thread *thread)
{
    struct life *life = sonde_arena_alloc(&thread->arena, sizeof *life);
    struct sonde_rec_life *entry =
        life ? sonde_store_begin((enum sonde_rec_type)SONDE_REC_LIFE, sizeof *entry, NULL) : NULL;
    if (!entry)
        return NULL;
    entry->thread = thread->live->id;
    entry->flags = made_by_mpi ? SONDE_LIFE_OF_MPI : 0;
    sonde_store_commit();
    *life = (struct life){.entry = entry};
    __atomic_store_n(&thread->parts[SONDE_PART_SAMPLER], life, __ATOMIC_RELEASE);
    return life;
}

/* The CPU time since the last reading. */
static uint64_t read_clock(struct life *life)
{
    uint64_t now = sonde_ns_of_clock(life->clock);
    uint64_t before = life->last_reading_ns;
    if (now)
        life->last_reading_ns = now;
    return now > before ? now - before : 0;
}

static void count_cpu_time(struct life *life)
{
    uint64_t ns = read_clock(life);
    if (life->paused || life->is_own)
        return;
    life->entry->cpu_ns += ns;
    life->unsampled_ns += ns;
}

static void read_affinity(const struct life *life)
{
    uint64_t *cpus = life->entry->allowed_cpus;
    sched_getaffinity(life->tid, SONDE_CPU_WORDS * sizeof *cpus, (cpu_set_t *)cpus);
}

void sonde_life_begin(struct sonde_thread *thread)
{
    struct life *life = life_of(thread);
    if (!life && !(life = add_life(thread)))
        return;
    sonde_lock(&life->lock);
    life->paused = sonde_control_is_paused();
    life->is_own = made_by_sonde;
    life->tid = thread->live->tid;
    pthread_getcpuclockid(pthread_self(), &life->clock);
    life->entry->began = sonde_control_active_ticks();
    read_clock(life);
    life->unsampled_ns = 0;
    read_affinity(life);
    life->entry->flags =
        SONDE_LIFE_RUNNING | (made_by_mpi ? life->entry->flags & SONDE_LIFE_OF_MPI : 0);
    sonde_unlock(&life->lock);
}

void sonde_life_end(struct sonde_thread *thread)
{
    struct life *life = life_of(thread);
    if (!life)
        return;
    sonde_lock(&life->lock);
    read_affinity(life);
    count_cpu_time(life);
    uint64_t ticks =
        sonde_rec_life_ticks(sonde_store_header(), life->entry, sonde_control_active_ticks());
    life->entry->flags &= ~(uint32_t)SONDE_LIFE_RUNNING;
    life->entry->ended_ticks = ticks;
    sonde_unlock(&life->lock);
}

static void tell(struct life *life, enum sonde_moment moment)
{
    struct sonde_rec_life *entry = life->entry;
    if (entry->flags & SONDE_LIFE_RUNNING) {
        count_cpu_time(life);
        read_affinity(life);
    }
    if (moment == SONDE_MOMENT_PAUSE || moment == SONDE_MOMENT_RESUME)
        life->paused = moment == SONDE_MOMENT_PAUSE;
    if (moment == SONDE_MOMENT_RESET) {
        entry->ended_ticks = entry->cpu_ns = entry->skipped = life->unsampled_ns = 0;
        memset(entry->sampled_cpus, 0, sizeof entry->sampled_cpus);
    }
}

void sonde_lives_tell(enum sonde_moment moment)
{
    if (moment == SONDE_MOMENT_PARALLEL_STARTING || moment == SONDE_MOMENT_PARALLEL_STARTED)
        initialises_mpi = moment == SONDE_MOMENT_PARALLEL_STARTING;
    for (struct sonde_thread *thread = sonde_threads_all(); thread; thread = thread->next) {
        struct life *life = life_of(thread);
        if (!life)
            continue;
        sonde_lock(&life->lock);
        tell(life, moment);
        sonde_unlock(&life->lock);
    }
}

void sonde_life_announce_mpi_thread(void)
{
    made_by_mpi = true;
}

void sonde_life_announce_own_thread(void)
{
    made_by_mpi = made_by_sonde = true;
}

bool sonde_life_serves_mpi(void)
{
    return made_by_mpi || initialises_mpi;
}

void sonde_life_set_source(struct sonde_thread *thread, enum sonde_rec_source source)
{
    struct life *life = life_of(thread);
    if (life && source != SONDE_SOURCE_NONE)
        life->entry->source = source;
}

void sonde_life_read_affinity(struct sonde_thread *thread)
{
    const struct life *life = life_of(thread);
    if (life)
        read_affinity(life);
}

uint64_t sonde_life_sample(struct sonde_thread *thread)
{
    struct life *life = life_of(thread);
    if (!life)
        return 0;
    unsigned cpu = (unsigned)sched_getcpu();
    sonde_lock(&life->lock);
    if (cpu / 64 < SONDE_CPU_WORDS)
        life->entry->sampled_cpus[cpu / 64] |= UINT64_C(1) << cpu % 64;
    count_cpu_time(life);
    uint64_t ns = life->unsampled_ns;
    life->unsampled_ns = 0;
    sonde_unlock(&life->lock);
    return ns;
}

void sonde_life_skip(const struct sonde_thread *thread)
{
    struct life *life = life_of(thread);
    if (life && !sonde_control_is_paused())
        life->entry->skipped++;
}
