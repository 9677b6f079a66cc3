/* First causes, the critical path, the ideal network and the estimates, on constructed runs. */
#include "record/format_sample.h"
#include "support/random.h"
#include "wait_scripts.h"

static void work(const char *name, double from, double to)
{
    enter(name, from);
    leave(to);
}

static void a_chain_leads_back_to_its_start(void **state)
{
    (void)state;
    script_start(3);
    next_rank();
    work("read", 0, 90);
    send_to(1, 90, 90);
    end_rank(90);
    next_rank();
    receive_from(0, 0, 90);
    work("filter", 90, 100);
    send_to(2, 100, 100);
    end_rank(100);
    next_rank();
    receive_from(1, 0, 100);
    end_rank(100);
    analyse_with(sonde_waits_replay);
    assert_ms(caused(1, 0, "read"), 90);
    assert_ms(waited(2, SONDE_LATE_SENDER, "MPI_Recv"), 100);
    assert_ms(caused(2, 0, "read"), 90);
    assert_ms(caused(2, 1, "filter"), 10);
}

/* So many steps that histories and trails are condensed many times. */
static void ranks_that_take_turns(void **state)
{
    (void)state;
    enum {
        TURNS = 2000,
        STEPS = 3 * TURNS
    };
    script_start(3);
    for (int rank = 0; rank < 3; rank++) {
        next_rank();
        for (int step = 0; step < STEPS; step++) {
            double start = 11.0 * step;
            work("move", start, start + 7);
            if (step % 3 == rank)
                work("sort", start + 7, start + 10);
            barrier(start + (step % 3 == rank ? 10 : 7), start + 11);
        }
        end_rank(11 * STEPS);
    }
    analyse_with(sonde_waits_replay);
    double moving = 0;
    for (uint32_t rank = 0; rank < 3; rank++) {
        assert_ms(waited(rank, SONDE_WAIT_AT_COLLECTIVE, "MPI_Barrier"), 2 * 3 * TURNS);
        assert_ms(caused(rank, (rank + 1) % 3, "sort"), 3 * TURNS);
        assert_ms(caused(rank, (rank + 2) % 3, "sort"), 3 * TURNS);
        assert_ms(critical(rank, "sort"), 3 * TURNS);
        moving += critical(rank, "move");
    }
    assert_ms(moving, 7 * STEPS);
    assert_ms(1e3 * script.waits.ideal_span, 10 * STEPS);
}

static void extra_work_is_found_long_after_it_was_done(void **state)
{
    (void)state;
    enum {
        CALLS = 20000
    };
    script_start(2);
    for (int rank = 0; rank < 2; rank++) {
        next_rank();
        work("setup", 0, 50 * rank);
        for (int i = 0; i < CALLS; i++)
            work(i % 2 ? "odd" : "even", 50 * rank + i, 50 * rank + i + 1);
        barrier(50 * rank + CALLS, 50 + CALLS);
        end_rank(50 + CALLS);
    }
    analyse_with(sonde_waits_replay);
    assert_ms(caused(0, 1, "setup"), 50);
}

static void *add_tally(enum sonde_rec_type type, size_t size, const char *name)
{
    uint32_t node = node_named(name);
    struct sonde_rec_tally *tally = test_rank_entry(&script.rank, type, size);
    tally->thread = 1;
    tally->node = node;
    return tally;
}

static void add_samples(const char *name, uint64_t count, double ms)
{
    struct sonde_rec_samples *samples =
        add_tally((enum sonde_rec_type)SONDE_REC_SAMPLES, sizeof *samples, name);
    samples->count = count;
    samples->cpu_ns = ticks_of(ms);
}

/* Both ranks solve for 80 ms. Then rank 1 spends 20 ms in `extra`, or asleep if that is NULL. */
static void solve_then(const char *extra)
{
    script_start(2);
    for (int rank = 0; rank < 2; rank++) {
        next_rank();
        for (int ms = 1; ms <= 80; ms++)
            sample("solve", ms - 0.5);
        for (int ms = 81; rank && extra && ms <= 100; ms++)
            sample(extra, ms - 0.5);
        barrier(80 + 20 * rank, 100);
        end_rank(100);
        add_samples("solve", 80, 80);
    }
    analyse_with(sonde_waits_replay);
}

static void samples_that_both_ranks_have_cancel(void **state)
{
    (void)state;
    solve_then("refine");
    assert_ms(caused(0, 1, "refine"), 20);
    assert_ms(critical(1, "solve"), 80);
    assert_ms(critical(1, "refine"), 20);
}

static void sleep_is_not_charged_to_sampled_work(void **state)
{
    (void)state;
    solve_then(NULL);
    assert_ms(caused(0, 1, "MPI_Barrier"), 20);
    assert_ms(critical(1, "solve"), 80);
}

enum {
    RANKS = 5,
    MESSAGES = 4000
};

struct message {
    int from, to;
    double sent, posted, arrived;
};

/* Whatever the traffic, every wait has causes, and the critical path is as long as the run. */
static void random_traffic_adds_up(void **state)
{
    (void)state;
    static struct message messages[MESSAGES];
    struct sonde_random random = sonde_random_seeded(5);
    double now[RANKS] = {0}, ideal[RANKS] = {0}, waits[RANKS] = {0};
    for (struct message *m = messages; m < messages + MESSAGES; m++) {
        m->from = (int)sonde_random_below(&random, RANKS);
        m->to = (m->from + 1 + (int)sonde_random_below(&random, RANKS - 1)) % RANKS;
        double sender_work = 1 + (double)sonde_random_below(&random, 9);
        double receiver_work = 1 + (double)sonde_random_below(&random, 9);
        m->sent = now[m->from] += sender_work;
        m->posted = now[m->to] + receiver_work;
        m->arrived = now[m->to] = fmax(m->sent, m->posted) + 1;
        waits[m->to] += fmax(m->sent - m->posted, 0);
        ideal[m->from] += sender_work;
        ideal[m->to] = fmax(ideal[m->to] + receiver_work, ideal[m->from]);
    }
    script_start(RANKS);
    for (int rank = 0; rank < RANKS; rank++) {
        next_rank();
        for (const struct message *m = messages; m < messages + MESSAGES; m++) {
            if (m->from == rank)
                send_to(m->to, m->sent, m->sent);
            if (m->to == rank)
                receive_from(m->from, m->posted, m->arrived);
        }
        end_rank(now[rank]);
    }
    analyse_with(sonde_waits_replay);
    double path = 0, length = 0, ideal_length = 0;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        double charged = 0;
        for (uint32_t cause = 0; cause < RANKS; cause++)
            charged += caused(rank, cause, NULL);
        assert_ms(waited(rank, SONDE_LATE_SENDER, NULL), waits[rank]);
        assert_ms(charged, waits[rank]);
        path += critical(rank, NULL);
        length = fmax(length, now[rank]);
        ideal_length = fmax(ideal_length, ideal[rank]);
    }
    assert_ms(path, length);
    assert_ms(1e3 * script.waits.ideal_span, ideal_length);
}

static void add_calls(const char *name, uint64_t count, double ms, double fastest_ms)
{
    struct sonde_rec_calls *calls = add_tally(SONDE_REC_CALLS, sizeof *calls, name);
    calls->calls = count;
    calls->ticks = calls->max = ticks_of(ms);
    calls->inverted_min = ~ticks_of(fastest_ms);
}

static void an_estimate_guesses_the_busiest_rank(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    end_rank(1000);
    add_calls("MPI_Allreduce", 10, 10, 1);
    add_samples("solve", 50, 500);
    add_samples("refine", 49, 490);
    next_rank();
    end_rank(1000);
    add_calls("MPI_Allreduce", 10, 210, 15);
    add_calls("MPI_Recv", 10, 300, 30); /* every call waits */
    add_samples("solve", 49, 490);
    analyse_with(sonde_waits_estimate);
    assert_true(script.waits.estimated);
    assert_ms(waited(1, SONDE_WAIT_AT_COLLECTIVE, "MPI_Allreduce"), 200);
    assert_ms(waited(1, SONDE_LATE_SENDER, "MPI_Recv"), 300 - 10 * 0.02);
    assert_ms(caused(1, 0, "refine"), all_waited());
}

static void an_estimate_names_no_cause_where_ranks_take_turns(void **state)
{
    (void)state;
    script_start(2);
    for (int rank = 0; rank < 2; rank++) {
        next_rank();
        end_rank(1000);
        add_calls("MPI_Barrier", 10, 260 + rank, 1);
        add_calls("MPI_Bcast", 10, 90, 1);
        struct sonde_rec_sync *sync = add_tally(SONDE_REC_SYNC, sizeof *sync, "MPI_Bcast");
        sync->wait_ticks = ticks_of(7);
    }
    analyse_with(sonde_waits_estimate);
    assert_ms(waited(0, SONDE_WAIT_AT_COLLECTIVE, "MPI_Barrier"), 250);
    assert_ms(waited(0, SONDE_WAIT_AT_COLLECTIVE, "MPI_Bcast"), 7);
    assert_int_equal(script.waits.cause_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_chain_leads_back_to_its_start, script_remove),
        cmocka_unit_test_teardown(ranks_that_take_turns, script_remove),
        cmocka_unit_test_teardown(extra_work_is_found_long_after_it_was_done, script_remove),
        cmocka_unit_test_teardown(samples_that_both_ranks_have_cancel, script_remove),
        cmocka_unit_test_teardown(sleep_is_not_charged_to_sampled_work, script_remove),
        cmocka_unit_test_teardown(random_traffic_adds_up, script_remove),
        cmocka_unit_test_teardown(an_estimate_guesses_the_busiest_rank, script_remove),
        cmocka_unit_test_teardown(an_estimate_names_no_cause_where_ranks_take_turns, script_remove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
