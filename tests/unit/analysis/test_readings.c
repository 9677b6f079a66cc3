/* A run means the same however little of it is kept in memory, and so however often it is read.
 * The runs have two worlds, missing and killed ranks, snapshots and processes without MPI. */
#include "traces.h"

#include "analysis/loader.h"
#include "base/alloc.h"
#include "record/hostfile.h"
#include "support/random.h"

#include <inttypes.h>

enum {
    WORLD_SIZE = 6,
    RANKS = 2 * WORLD_SIZE
};

enum guest {
    NO_GUEST,
    CHILD,    /* of a rank, without MPI */
    SNAPSHOT, /* which the rank's own record supersedes */
    GUESTS
};

static const char *const names[] = {"MPI_Send", "MPI_Recv", "MPI_Test"};

/* The records are drafted in one run, and packed into the other in the order of their ids. */
struct making {
    struct sonde_random *random;
    struct test_run drafts;
    int records;
    uint64_t calls; /* that count */
};

/* Its ticks are seconds, so sums do not depend on their order. */
static struct sonde_rec_header *draft(struct making *making, int rank, bool counts)
{
    struct test_rank made = test_rank_begin(&making->drafts, making->records++, 100, "host", 0);
    struct sonde_rec_thread *thread = test_rank_entry(&made, SONDE_REC_THREAD, sizeof *thread);
    thread->id = 1;
    for (int i = 0; i < 3; i++) {
        const char *name = names[sonde_random_below(making->random, SONDE_COUNT_OF(names))];
        thread->inside = test_rank_call(&made, name, SONDE_CLASS_P2P);
        struct sonde_rec_calls *calls = test_rank_entry(&made, SONDE_REC_CALLS, sizeof *calls);
        calls->tally.thread = 1;
        calls->tally.node = thread->inside;
        calls->calls = calls->ticks = 1 + sonde_random_below(making->random, 20);
        making->calls += counts ? calls->calls : 0;
    }
    made.header->seconds_per_tick = 1;
    made.header->world = 1 + rank / WORLD_SIZE;
    made.header->world_size = WORLD_SIZE;
    made.header->rank = rank % WORLD_SIZE;
    made.header->pid = 100 + rank;
    made.header->last_ticks = 100;
    if (sonde_random_below(making->random, 4)) {
        thread->inside = 0;
        test_rank_end(&made, 100);
    }
    return made.header;
}

static void draft_guest(struct making *making, enum guest guest, int rank)
{
    struct sonde_rec_header *header = draft(making, rank, guest == CHILD);
    if (guest == SNAPSHOT) {
        header->state = SONDE_PROCESS_SNAPSHOT;
        return;
    }
    header->flags = 0;
    header->ancestors[0] = header->pid;
    header->pid += RANKS;
}

static bool pack_record(void *context, const struct sonde_record *record, struct sonde_error *error)
{
    const struct test_run *run = context;
    char *path = sonde_format("%s/%" PRIu64 SONDE_HOSTFILE_SUFFIX, run->path, record->header->id);
    struct sonde_atomic file;
    assert_true(sonde_atomic_begin(&file, path, error));
    free(path);
    sonde_hostfile_write_start(&file);
    sonde_hostfile_write_record(&file, record->header, true);
    sonde_hostfile_write_end(&file);
    return sonde_atomic_commit(&file, error);
}

/* Returns the number of calls in it. */
static uint64_t write_run(struct test_run *run, struct sonde_random *random, enum guest guest)
{
    struct making making = {.random = random, .drafts = test_run_create()};
    int missing = 1 + (int)sonde_random_below(random, RANKS - 1);
    for (int rank = 0; rank < RANKS; rank++) {
        if (rank != missing)
            draft(&making, rank, true);
    }
    if (guest)
        draft_guest(&making, guest, (missing + 1) % RANKS);
    struct sonde_error error;
    struct sonde_record_visitor visitor = {.record = pack_record, .context = run};
    assert_true(sonde_records_read(making.drafts.path, &visitor, &error));
    test_run_remove(&making.drafts);
    return making.calls;
}

static double time_in(const struct sonde_run *run, const char *name)
{
    double time = 0;
    for (uint32_t node = 1; node < run->node_count; node++) {
        if (strcmp(sonde_node_function(run, node)->name, name) == 0)
            time += sonde_run_overview(run)->nodes[node].sum.time;
    }
    return time;
}

static char *describe(const struct sonde_run *run)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        const double *sum = sonde_rank_measures(run, rank)->sum;
        fprintf(out, "%u %d %u %s %g %g %g %g %g\n", rank->number, rank->state, rank->thread_count,
                rank->inside ? sonde_node_function(run, rank->inside)->name : "", rank->times.mpi,
                rank->times.compute, rank->threads.total, sum[SONDE_MPI_TIME], sum[SONDE_POLLS]);
    }
    for (size_t i = 0; i < SONDE_COUNT_OF(names); i++)
        fprintf(out, "%g\n", time_in(run, names[i]));
    for (size_t i = 0; i < run->warning_count; i++)
        fprintf(out, "%s\n", run->warnings[i]);
    assert_int_equal(fclose(out), 0);
    return text;
}

static char *read_within(const struct test_run *files, size_t budget, enum sonde_summing summing,
                         uint64_t calls)
{
    struct sonde_error error;
    struct sonde_run *run = sonde_run_open_within(files->path, budget, &error);
    assert_non_null(run);
    assert_int_equal(run->loader->sums.summing == SONDE_SUM_EARLY, summing == SONDE_SUM_EARLY);
    assert_true(run->world_count == 2 && run->size == RANKS && run->rank_count == RANKS - 1);
    assert_int_equal((uint64_t)sonde_run_measures(run)->total[SONDE_MEASURED_CALLS], calls);
    char *text = describe(run);
    sonde_run_close(run);
    return text;
}

static void the_budget_changes_no_number(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(21);
    for (int round = 0; round < 3 * GUESTS; round++) {
        enum guest guest = round % GUESTS;
        struct test_run files = test_run_create();
        uint64_t calls = write_run(&files, &random, guest);
        char *kept = read_within(&files, SIZE_MAX, SONDE_SUM_LATE, calls);
        char *streamed = read_within(&files, sonde_random_below(&random, 4000),
                                     guest ? SONDE_SUM_LATE : SONDE_SUM_EARLY, calls);
        assert_string_equal(streamed, kept);
        free(kept);
        free(streamed);
        test_run_remove(&files);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_budget_changes_no_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
