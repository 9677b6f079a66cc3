/* How the rules share out a run's length, on constructed records. */
#include "profiles.h"
#include "support/random.h"
#include "views/findings/findings.h"

enum {
    MOST_RANKS = 6
};

/* Seconds in two functions, asleep, and waiting for a lock. A barrier fills the rest of the run. */
struct rank {
    const char *host;
    uint64_t first, other, asleep, locked;
    bool dies;
};

static uint64_t busy_of(const struct rank *rank)
{
    return rank->first + rank->other + rank->asleep + rank->locked;
}

static void add_rank(struct test_rank *record, const struct rank *rank, uint64_t length)
{
    struct sonde_rec_sampling *sampling =
        test_rank_entry(record, (enum sonde_rec_type)SONDE_REC_SAMPLING, sizeof *sampling);
    sampling->rate = 100;
    add_modules(record);
    add_thread(record, 0, rank->first + rank->other);
    add_samples(record, add_frame(record, 0, 1, 0x10), SONDE_SAMPLE_WORK, rank->first);
    add_samples(record, add_frame(record, 0, 1, 0x20), SONDE_SAMPLE_WORK, rank->other);
    add_call(record,
             test_rank_region(record, 0, "pthread_mutex_lock", SONDE_KIND_THREAD, SONDE_CLASS_LOCK),
             rank->locked);
    add_call(record, test_rank_call(record, "MPI_Barrier", SONDE_CLASS_COLLECTIVE),
             length - busy_of(rank));
    if (rank->dies)
        record->header->last_ticks = length * second / 2;
    else
        test_rank_end(record, length * second);
}

/* "rule seconds" for each finding. Checks what must hold for every run. */
static const char *findings_of(const struct rank *ranks, int count, uint64_t length)
{
    static char text[1024];
    struct test_run directory = test_run_create();
    for (int i = 0; i < count; i++) {
        struct test_rank record = test_rank_begin(&directory, i, count, ranks[i].host, 0);
        add_rank(&record, &ranks[i], length);
        sonde_writer_abandon(record.writer);
    }
    struct sonde_error error;
    struct sonde_findings findings;
    struct sonde_run *run = sonde_run_open(directory.path, &error);
    assert_non_null(run);
    assert_true(sonde_findings_of(run, true, &findings, &error));
    double sum = 0;
    text[0] = 0;
    for (size_t i = 0; i < findings.count; i++) {
        const struct sonde_finding *finding = &findings.items[i];
        assert_true(finding->lost > 0 && (!i || finding->lost <= finding[-1].lost));
        assert_null(strstr(finding->evidence, "nan"));
        sum += finding->lost;
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s %g", i ? ", " : "",
                       finding->rule, finding->lost);
    }
    assert_true(sum <= (double)length + 1e-6);
    sonde_findings_free(&findings);
    sonde_run_close(run);
    test_run_remove(&directory);
    return text;
}

static void more_of_one_function_is_imbalance(void **state)
{
    (void)state;
    const struct rank ranks[] = {{"a", .first = 10, .other = 10},
                                 {"a", .first = 10, .other = 10},
                                 {"a", .first = 40, .other = 10}};
    assert_string_equal(findings_of(ranks, 3, 50), "load_imbalance 20");
}

static void more_of_every_function_is_a_slow_host(void **state)
{
    (void)state;
    const struct rank ranks[] = {{"a", .first = 10, .other = 10},
                                 {"a", .first = 10, .other = 10},
                                 {"b", .first = 15, .other = 15},
                                 {"b", .first = 15, .other = 15}};
    assert_string_equal(findings_of(ranks, 4, 30), "slow_rank 10");
}

/* Without its lock the first rank takes 20 s, which is 5 s more than the mean. */
static void a_second_is_claimed_once(void **state)
{
    (void)state;
    const struct rank ranks[] = {{"a", .first = 20, .locked = 30}, {"a", .first = 10}};
    assert_string_equal(findings_of(ranks, 2, 50), "lock_contention 30, load_imbalance 5");
}

static void a_fault_that_holds_nobody_up_costs_nothing(void **state)
{
    (void)state;
    const struct rank ranks[] = {{"a", .first = 50}, {"a", .first = 20, .locked = 30}};
    assert_string_equal(findings_of(ranks, 2, 50), "load_imbalance 15");
}

/* The barrier's 30 s have no CPU time. */
static void ranks_off_the_cpu_everywhere_lack_cores(void **state)
{
    (void)state;
    const struct rank ranks[] = {{"a", .first = 5, .asleep = 5}, {"a", .first = 5, .asleep = 5}};
    assert_string_equal(findings_of(ranks, 2, 40), "shared_cores 30");
}

static void a_rank_that_died_early_is_not_compared(void **state)
{
    (void)state;
    const struct rank ranks[] = {{"a", .first = 50}, {"a", .first = 10, .dies = true}};
    assert_string_equal(findings_of(ranks, 2, 50), "");
}

static void losses_never_exceed_the_run(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(10);
    for (int round = 0; round < 60; round++) {
        struct rank ranks[MOST_RANKS] = {0};
        int count = 1 + (int)sonde_random_below(&random, MOST_RANKS);
        uint64_t length = 1;
        for (struct rank *rank = ranks; rank < ranks + count; rank++) {
            uint64_t *parts[] = {&rank->first, &rank->other, &rank->asleep, &rank->locked};
            for (size_t i = 0; i < SONDE_COUNT_OF(parts); i++)
                *parts[i] = sonde_random_below(&random, 2) ? sonde_random_below(&random, 20) : 0;
            rank->host = sonde_random_below(&random, 2) ? "a" : "b";
            length = busy_of(rank) > length ? busy_of(rank) : length;
        }
        findings_of(ranks, count, length + sonde_random_below(&random, 20));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(more_of_one_function_is_imbalance),
                                       cmocka_unit_test(more_of_every_function_is_a_slow_host),
                                       cmocka_unit_test(a_second_is_claimed_once),
                                       cmocka_unit_test(a_fault_that_holds_nobody_up_costs_nothing),
                                       cmocka_unit_test(ranks_off_the_cpu_everywhere_lack_cores),
                                       cmocka_unit_test(a_rank_that_died_early_is_not_compared),
                                       cmocka_unit_test(losses_never_exceed_the_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
