/* Hands out the ranks of a run. All cores unpack and translate them, and the calling thread alone
 * visits them, in a fixed order. Only that thread ever adds to the run, so neither ids nor sums
 * depend on the number of cores. */
#include "analysis/conveyor.h"
#include "analysis/loader.h"
#include "base/alloc.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A rank on its way to the visitor. */
struct arrival {
    struct sonde_translation translation;
    void **stored; /* for each of its processes, the packed record or NULL */
};

struct visit {
    struct sonde_run *run;
    const struct sonde_visitor *visitor;
    bool *visited; /* by index of rank */
    size_t visited_count;
    pthread_rwlock_t tree; /* held to read by shared translations */
    const char *file;      /* that `fd` is open on */
    int fd;
};

static bool is_in_memory(const struct sonde_rank *rank)
{
    for (const struct sonde_process *process = rank->process; process; process = process->next) {
        if (!process->copy)
            return false;
    }
    return true;
}

static void release(const struct sonde_rank *rank)
{
    for (struct sonde_process *process = rank->process; process; process = process->next)
        sonde_process_release(process);
}

static void prepare(const struct sonde_visitor *visitor, struct sonde_translation *translation)
{
    sonde_translate_rank(translation);
    if (visitor->wants_profile && !translation->missed)
        translation->profile = sonde_profile_of(translation->run, &translation->data);
    if (visitor->prepare && !translation->missed)
        visitor->prepare(translation);
}

static void mark_visited(struct visit *visit, const struct sonde_rank *rank)
{
    visit->visited[rank - visit->run->ranks] = true;
    visit->visited_count++;
}

/* Clears the translation, which may or may not have been prepared. */
static void visit_rank(struct visit *visit, struct sonde_translation *translation)
{
    if (!translation->shared || translation->missed) {
        sonde_translation_clear(translation);
        pthread_rwlock_wrlock(&visit->tree);
        prepare(visit->visitor, translation);
        pthread_rwlock_unlock(&visit->tree);
    }
    translation->shared = false;
    visit->visitor->visit(visit->visitor->context, &translation->data);
    mark_visited(visit, translation->data.rank);
    sonde_translation_clear(translation);
}

static struct sonde_translation translation_of(struct sonde_run *run, const struct sonde_rank *rank)
{
    return (struct sonde_translation){.run = run, .data = {.run = run, .rank = rank}};
}

static void *read_stored(struct visit *visit, const struct sonde_process *process)
{
    if (visit->file != process->file) {
        if (visit->fd >= 0)
            sonde_file_close(visit->fd);
        visit->file = process->file;
        visit->fd = sonde_file_open(process->file, O_RDONLY, 0);
    }
    return sonde_packed_read(process->packed, visit->fd);
}

static void send_rank(struct visit *visit, struct sonde_conveyor *conveyor,
                      const struct sonde_rank *rank)
{
    struct arrival arrival = {.translation = translation_of(visit->run, rank)};
    size_t count = 0;
    size_t bytes = 0;
    for (const struct sonde_process *process = rank->process; process; process = process->next) {
        arrival.stored = sonde_grow(arrival.stored, count, sizeof *arrival.stored);
        arrival.stored[count++] =
            process->packed && !process->copy ? read_stored(visit, process) : NULL;
        bytes += process->header.size;
    }
    sonde_conveyor_add(conveyor, &arrival, bytes);
}

/* Returns false unless the extracts from the rank's records are all that the visitor needs. */
static bool visit_extracts(struct visit *visit, const struct sonde_rank *rank)
{
    for (const struct sonde_process *process = rank->process; process; process = process->next) {
        if (!visit->visitor->wants_only_counters || !process->counters)
            return false;
    }
    for (struct sonde_process *process = rank->process; process; process = process->next)
        process->copy = process->counters;
    struct sonde_translation translation = translation_of(visit->run, rank);
    visit_rank(visit, &translation);
    for (struct sonde_process *process = rank->process; process; process = process->next)
        process->copy = NULL;
    return true;
}

static void unpack(struct sonde_process *process, void *stored)
{
    struct sonde_rec_header *record = sonde_packed_open(process->packed, stored);
    if (record && sonde_record_digest(record, process->header.size) == process->digest)
        process->copy = record;
    else
        free(record);
}

static void prepare_arrival(void *context, void *item)
{
    struct visit *visit = context;
    struct arrival *arrival = item;
    const struct sonde_rank *rank = arrival->translation.data.rank;
    void **stored = arrival->stored;
    for (struct sonde_process *process = rank->process; process;
         process = process->next, stored++) {
        if (*stored)
            unpack(process, *stored);
    }
    free(arrival->stored);
    if (!is_in_memory(rank))
        return;
    arrival->translation.shared = true;
    pthread_rwlock_rdlock(&visit->tree);
    prepare(visit->visitor, &arrival->translation);
    pthread_rwlock_unlock(&visit->tree);
}

static void visit_arrival(void *visit, void *item)
{
    struct arrival *arrival = item;
    const struct sonde_rank *rank = arrival->translation.data.rank;
    if (is_in_memory(rank))
        visit_rank(visit, &arrival->translation);
    release(rank);
}

/* Ranks in memory come first, and then the others as they lie in the files. */
static int by_place(const void *left, const void *right)
{
    const struct sonde_rank *a = *(const struct sonde_rank *const *)left;
    const struct sonde_rank *b = *(const struct sonde_rank *const *)right;
    if (a->process->kept != b->process->kept)
        return a->process->kept ? -1 : 1;
    return a->process->kept && a->number != b->number
               ? SONDE_COMPARE(a->number, b->number)
               : SONDE_COMPARE(a->process->arrival, b->process->arrival);
}

/* Leaves out the ranks with a record that is not where it was, or whose place is unknown. */
static void visit_in_order(struct visit *visit)
{
    const struct sonde_run *run = visit->run;
    const struct sonde_rank **order = sonde_calloc(run->rank_count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        if (visit->visitor->wanted && !visit->visitor->wanted[i])
            mark_visited(visit, &run->ranks[i]);
        else if (!visit_extracts(visit, &run->ranks[i]))
            order[count++] = &run->ranks[i];
    }
    qsort(order, count, sizeof(void *), by_place);
    struct sonde_conveyor *conveyor =
        sonde_conveyor_open(sizeof(struct arrival), prepare_arrival, visit_arrival, visit);
    for (size_t i = 0; i < count; i++)
        send_rank(visit, conveyor, order[i]);
    sonde_conveyor_close(conveyor);
    if (visit->fd >= 0)
        sonde_file_close(visit->fd);
    free(order);
}

static bool take_record(void *context, const struct sonde_record *record, struct sonde_error *error)
{
    (void)error;
    struct visit *visit = context;
    const struct sonde_rec_header *header = record->header;
    struct sonde_process *process =
        sonde_map_get_pointer(&visit->run->loader->process_by_id, header->id, header->size);
    if (!process || !process->rank || process->copy ||
        visit->visited[process->rank - visit->run->ranks] ||
        process->digest != sonde_record_digest(header, header->size))
        return true;
    process->copy = memcpy(sonde_calloc(1, header->size), header, header->size);
    if (is_in_memory(process->rank)) {
        struct sonde_translation translation = translation_of(visit->run, process->rank);
        visit_rank(visit, &translation);
        release(process->rank);
    }
    return true;
}

/* The first reading has reported it. */
static void ignore_damage(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static bool search_files(struct visit *visit, struct sonde_error *error)
{
    const struct sonde_run *run = visit->run;
    struct sonde_record_visitor visitor = {
        .record = take_record, .damage = ignore_damage, .context = visit};
    bool found = sonde_records_read(run->directory, &visitor, error);
    for (size_t i = 0; i < run->rank_count; i++) {
        release(&run->ranks[i]);
        if (found && !visit->visited[i])
            found = sonde_fail(error, "%s changed while it was being read; try again",
                               run->ranks[i].process->file);
    }
    return found;
}

bool sonde_visit_ranks(struct sonde_run *run, const struct sonde_visitor *visitor,
                       struct sonde_error *error)
{
    struct visit visit = {run, visitor, sonde_calloc(run->rank_count, sizeof(bool)),
                          .tree = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP, .fd = -1};
    visit_in_order(&visit);
    bool done = visit.visited_count == run->rank_count || search_files(&visit, error);
    pthread_rwlock_destroy(&visit.tree);
    free(visit.visited);
    return done;
}

bool sonde_run_visit(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                     struct sonde_error *error)
{
    return sonde_visit_ranks(run, &(struct sonde_visitor){.visit = visit, .context = context},
                             error);
}

bool sonde_run_visit_some(struct sonde_run *run, const bool *wanted, sonde_rank_visitor *visit,
                          void *context, struct sonde_error *error)
{
    struct sonde_visitor visitor = {.wanted = wanted, .visit = visit, .context = context};
    return sonde_visit_ranks(run, &visitor, error);
}

bool sonde_run_visit_profiles(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                              struct sonde_error *error)
{
    return sonde_run_visit_some_profiles(run, NULL, visit, context, error);
}

bool sonde_run_visit_some_profiles(struct sonde_run *run, const bool *wanted,
                                   sonde_rank_visitor *visit, void *context,
                                   struct sonde_error *error)
{
    struct sonde_visitor visitor = {
        .wanted = wanted, .wants_profile = true, .visit = visit, .context = context};
    return sonde_visit_ranks(run, &visitor, error);
}

bool sonde_run_visit_counters(struct sonde_run *run, sonde_rank_visitor *visit, void *context,
                              struct sonde_error *error)
{
    struct sonde_visitor visitor = {
        .wants_only_counters = true, .visit = visit, .context = context};
    return sonde_visit_ranks(run, &visitor, error);
}
