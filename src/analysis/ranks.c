/* Decides which processes count, and which rank each of them is. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <stdlib.h>

struct assignment {
    struct sonde_run *run;
    struct sonde_map latest; /* host and process id: the newest process so far */
    struct sonde_map worlds; /* the records' key, and which use of it this is */
    struct sonde_map ranks;  /* world and rank in it */
    struct sonde_map uses;   /* the records' key and rank: how many processes had them */
};

static bool uses_mpi(const struct sonde_process *process)
{
    return process->header.flags & SONDE_PROCESS_USES_MPI;
}

static struct sonde_process *latest(const struct sonde_map *map,
                                    const struct sonde_process *neighbour, int32_t pid)
{
    return sonde_map_get_pointer(map, (uintptr_t)neighbour->host, (uint32_t)pid);
}

static void set_latest(struct sonde_map *map, struct sonde_process *process)
{
    sonde_map_set_pointer(map, (uintptr_t)process->host, (uint32_t)process->header.pid, process);
}

/* Whether `later`, which has the same process id, makes `process` superfluous. */
static bool is_superseded(const struct sonde_process *process, const struct sonde_process *later)
{
    if (!later)
        return false;
    if (process->header.state == SONDE_PROCESS_SNAPSHOT)
        return process->header.start_ticks == later->header.start_ticks;
    return process->header.state == SONDE_PROCESS_REPLACED && !uses_mpi(process);
}

/* Returns a flag for each process, to be freed. */
static bool *find_superseded(const struct sonde_loader *loader)
{
    bool *superseded = sonde_calloc(loader->process_count, sizeof *superseded);
    struct sonde_map later = {0};
    for (size_t i = loader->process_count; i-- > 0;) {
        struct sonde_process *process = loader->processes[i];
        superseded[i] = is_superseded(process, latest(&later, process, process->header.pid));
        set_latest(&later, process);
    }
    sonde_map_free(&later);
    return superseded;
}

static struct sonde_rank *inherited_rank(const struct assignment *assignment,
                                         const struct sonde_process *process)
{
    const struct sonde_process *earlier = latest(&assignment->latest, process, process->header.pid);
    if (earlier && earlier->rank && earlier->header.state == SONDE_PROCESS_REPLACED)
        return earlier->rank;
    for (size_t i = 0; i < SONDE_ANCESTORS && process->header.ancestors[i]; i++) {
        earlier = latest(&assignment->latest, process, process->header.ancestors[i]);
        if (earlier && earlier->rank)
            return earlier->rank;
    }
    return NULL;
}

/* No two MPI processes are one rank: a rank that comes again belongs to a further world. Without
 * MPI there is one world, and all that a launcher started as one rank stay that rank. */
static uint32_t world_of(struct assignment *assignment, const struct sonde_process *process,
                         uint32_t world_rank)
{
    struct sonde_run *run = assignment->run;
    uint64_t key = 0;
    uint64_t use = 0;
    if (run->uses_mpi) {
        key = process->header.world;
        use = sonde_map_get(&assignment->uses, key, world_rank) + 1;
        sonde_map_set(&assignment->uses, key, world_rank, use);
    }
    uint32_t index = sonde_map_number(&assignment->worlds, key, use) - 1;
    if (index == run->world_count)
        run->worlds = sonde_grow(run->worlds, run->world_count++, sizeof *run->worlds);
    struct sonde_world *world = &run->worlds[index];
    if (world->size < (uint32_t)process->header.world_size)
        world->size = (uint32_t)process->header.world_size;
    if (world->size <= world_rank)
        world->size = world_rank + 1;
    return index;
}

static uint32_t world_rank_of(const struct sonde_process *process)
{
    return process->header.rank < 0 ? 0 : (uint32_t)process->header.rank;
}

static struct sonde_rank *own_rank(struct assignment *assignment,
                                   const struct sonde_process *process)
{
    struct sonde_run *run = assignment->run;
    uint32_t world_rank = world_rank_of(process);
    uint32_t world = world_of(assignment, process, world_rank);
    size_t index = sonde_map_number(&assignment->ranks, world, world_rank) - 1;
    if (index == run->rank_count)
        run->ranks[run->rank_count++] =
            (struct sonde_rank){.world = world, .world_rank = world_rank};
    return &run->ranks[index];
}

/* Until finish_rank, a rank's processes are listed the newest first. */
static void place(struct assignment *assignment, struct sonde_process *process)
{
    struct sonde_rank *rank = assignment->run->uses_mpi && !uses_mpi(process)
                                  ? inherited_rank(assignment, process)
                                  : own_rank(assignment, process);
    set_latest(&assignment->latest, process);
    if (!rank)
        return;
    assignment->run->sampled |= process->sample_rate != 0;
    process->rank = rank;
    process->next = rank->process;
    process->first_thread = rank->thread_count;
    rank->process = process;
    rank->thread_count += process->thread_count;
}

static enum sonde_rank_state state_of(const struct sonde_process *process)
{
    const struct sonde_rec_header *header = &process->header;
    if (process->alive || header->state == SONDE_PROCESS_SNAPSHOT)
        return SONDE_RANK_RUNNING;
    if (header->state == SONDE_PROCESS_RUNNING ||
        (uses_mpi(process) && !(header->flags & SONDE_PROCESS_MPI_FINALIZED)))
        return SONDE_RANK_DIED;
    return SONDE_RANK_FINISHED;
}

bool sonde_is_rank_by_itself(const struct sonde_process *process)
{
    return uses_mpi(process) && process->header.state != SONDE_PROCESS_SNAPSHOT;
}

void sonde_rank_of_one(struct sonde_rank *rank, struct sonde_process *process)
{
    *rank = (struct sonde_rank){.number = world_rank_of(process),
                                .state = state_of(process),
                                .process = process,
                                .thread_count = process->thread_count};
    process->rank = rank;
}

static void finish_rank(struct sonde_run *run, struct sonde_rank *rank, struct sonde_map *hosts)
{
    struct sonde_process *newest = rank->process;
    rank->process = NULL;
    while (newest) {
        struct sonde_process *process = newest;
        newest = process->next;
        process->next = rank->process;
        process->rank = rank;
        rank->process = process;
    }
    if (!rank->process)
        return;
    rank->state = state_of(rank->process);
    rank->host = sonde_map_number(hosts, (uintptr_t)rank->process->host, 0) - 1;
    if (rank->host == run->host_count) {
        run->hosts = sonde_grow(run->hosts, run->host_count, sizeof *run->hosts);
        run->hosts[run->host_count++] = rank->process->host;
    }
}

static int by_number(const void *left, const void *right)
{
    const struct sonde_rank *a = left;
    const struct sonde_rank *b = right;
    return SONDE_COMPARE(a->number, b->number);
}

static void number_ranks(struct sonde_run *run)
{
    for (size_t i = 0; i < run->world_count; i++) {
        run->worlds[i].first = run->size;
        run->size += run->worlds[i].size;
    }
    for (size_t i = 0; i < run->rank_count; i++)
        run->ranks[i].number = run->worlds[run->ranks[i].world].first + run->ranks[i].world_rank;
    qsort(run->ranks, run->rank_count, sizeof *run->ranks, by_number);

    struct sonde_map hosts = {0};
    for (size_t i = 0; i < run->rank_count; i++)
        finish_rank(run, &run->ranks[i], &hosts);
    sonde_map_free(&hosts);
}

void sonde_assign_ranks(struct sonde_run *run)
{
    struct sonde_loader *loader = run->loader;
    for (size_t i = 0; i < loader->process_count; i++)
        run->uses_mpi |= uses_mpi(loader->processes[i]);
    run->ranks = sonde_calloc(loader->process_count, sizeof *run->ranks);

    struct assignment assignment = {.run = run};
    bool *superseded = find_superseded(loader);
    for (size_t i = 0; i < loader->process_count; i++) {
        if (!superseded[i])
            place(&assignment, loader->processes[i]);
    }
    free(superseded);
    sonde_map_free(&assignment.latest);
    sonde_map_free(&assignment.worlds);
    sonde_map_free(&assignment.ranks);
    sonde_map_free(&assignment.uses);
    number_ranks(run);
}

const struct sonde_rank *sonde_run_rank(const struct sonde_run *run, uint32_t number)
{
    struct sonde_rank key = {.number = number};
    return bsearch(&key, run->ranks, run->rank_count, sizeof key, by_number);
}

bool sonde_thread_is_of_mpi(const struct sonde_rank *rank, uint32_t thread)
{
    const struct sonde_process *process = rank->process;
    while (thread >= process->first_thread + process->thread_count)
        process = process->next;
    return process->lives[thread - process->first_thread].flags & SONDE_LIFE_OF_MPI;
}
