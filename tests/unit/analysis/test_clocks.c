#include "scripts.h"

#define SECOND UINT64_C(1000000000)

enum {
    LATENCY = 2000,
    EXCHANGES = 200
};

/* The clock gains one part in `drift`, which may be 0 for none. */
static uint64_t shown(uint64_t time, uint64_t drift)
{
    return drift ? time + time / drift : time;
}

static void message(struct cast *cast, const uint64_t *drifts, int from, int to, uint64_t time,
                    uint64_t size)
{
    call(cast->scripts[from], SEND, shown(time, drifts[from]), shown(time + 1000, drifts[from]),
         sending(0, to, 0, size));
    call(cast->scripts[to], RECV, shown(time, drifts[to]), shown(time + LATENCY, drifts[to]),
         receiving(0, from, 0, size));
}

static void expect_near(int64_t time, uint64_t expected)
{
    assert_in_range(time, expected - 2, expected + 2);
}

static void offset_and_drift_are_found_along_a_chain_of_hosts(void **state)
{
    (void)state;
    struct cast cast = {
        .size = 3, .hosts = {"a", "b", "c"}, .realtimes = {3600 * SECOND, 0, 7200 * SECOND}};
    const uint64_t drifts[] = {0, 10000, 2000};
    static const int route[] = {0, 1, 2, 1, 0};
    for (uint64_t i = 0; i < EXCHANGES; i++)
        message(&cast, drifts, route[i % 4], route[i % 4 + 1], (i + 1) * SECOND / 10, i + 1);
    struct outcome outcome = play(&cast);
    for (uint64_t i = 0; i < EXCHANGES; i++) {
        const struct sonde_part *parts = message_of(&outcome, i + 1);
        expect_near(parts[SONDE_SENDER].begin.enter, (i + 1) * SECOND / 10);
        expect_near(parts[SONDE_RECEIVER].end.leave, (i + 1) * SECOND / 10 + LATENCY);
    }
    assert_int_equal(outcome.counts.corrections, 0);
    expect_counts(&outcome, EXCHANGES, 0, 0);
}

static void collectives_alone_align_the_clocks(void **state)
{
    (void)state;
    struct cast cast = {.size = 2, .hosts = {"a", "b"}, .realtimes = {0, 5 * SECOND}};
    for (uint64_t time = SECOND; time <= 10 * SECOND; time += SECOND) {
        for (int rank = 0; rank < 2; rank++)
            call(cast.scripts[rank], BARRIER, shown(time, rank ? 10000 : 0),
                 shown(time + LATENCY, rank ? 10000 : 0),
                 on_world(SONDE_EVENT_COLLECTIVE, 0, SONDE_NO_ROOT, 0));
    }
    struct outcome outcome = play(&cast);
    for (uint64_t i = 0; i < 10; i++)
        expect_near(outcome.meetings[i].parts[1].begin.enter, (i + 1) * SECOND);
    expect_counts(&outcome, 0, 0, 0);
}

/* The second process's stamp is 300 ns off, but its ticks are the same counter's. */
static void one_host_has_one_clock(void **state)
{
    (void)state;
    struct cast cast = {.size = 2, .realtimes = {0, 300}};
    message(&cast, (uint64_t[]){0, 0}, 0, 1, 5000, 1);
    struct outcome outcome = play(&cast);
    assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].end.leave, 5000 + LATENCY);
    expect_counts(&outcome, 1, 0, 0);
}

static void one_way_traffic_moves_a_clock_only_as_far_as_it_must(void **state)
{
    (void)state;
    for (uint64_t behind = 0; behind <= SECOND; behind += SECOND) {
        struct cast cast = {.size = 2, .hosts = {"a", "b"}, .realtimes = {behind, 0}};
        message(&cast, (uint64_t[]){0, 0}, 0, 1, 5000, 1);
        struct outcome outcome = play(&cast);
        const struct sonde_part *parts = message_of(&outcome, 1);
        assert_int_equal(parts[SONDE_RECEIVER].end.leave - parts[SONDE_SENDER].begin.enter,
                         behind ? 0 : LATENCY);
        expect_counts(&outcome, 1, 0, 0);
    }
}

static void an_early_arrival_is_moved_and_the_move_fades(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    call(cast.scripts[0], SEND, 1000, 1010, sending(0, 1, 0, 1));
    call(cast.scripts[1], RECV, 100, 900, receiving(0, 0, 0, 1));
    call(cast.scripts[1], SEND, 950, 960, sending(0, 0, 0, 2));
    call(cast.scripts[0], RECV, 1020, 1030, receiving(0, 1, 0, 2));
    call(cast.scripts[1], SEND, 900 + 40 * 1024, 900 + 200 * 1024, sending(0, 0, 0, 3));
    call(cast.scripts[0], RECV, 2000, 900 + 300 * 1024, receiving(0, 1, 0, 3));
    struct outcome outcome = play(&cast);
    assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].end.leave, 1000);
    assert_int_equal(message_of(&outcome, 2)[SONDE_SENDER].begin.enter, 1050);
    assert_int_equal(message_of(&outcome, 2)[SONDE_RECEIVER].end.leave, 1050);
    assert_int_equal(message_of(&outcome, 3)[SONDE_SENDER].begin.enter, 900 + 40 * 1024 + 60);
    assert_int_equal(message_of(&outcome, 3)[SONDE_SENDER].begin.leave, 900 + 200 * 1024);
    assert_int_equal(outcome.counts.corrections, 2);
    assert_int_equal(outcome.counts.largest_correction, 100);
    expect_counts(&outcome, 3, 0, 0);
}

/* No line fits a clock that jumps. Playing checks that nothing arrives early. */
static void a_clock_that_jumps_is_corrected(void **state)
{
    (void)state;
    struct cast cast = {.size = 2, .hosts = {"a", "b"}};
    for (uint64_t i = 0; i < EXCHANGES; i++) {
        uint64_t times[] = {(i + 1) * 1000000, (i + 1) * 1000000 + (i > 100 ? 300000 : 0)};
        int from = (int)(i % 2), to = !from;
        call(cast.scripts[from], SEND, times[from], times[from] + 10, sending(0, to, 0, i + 1));
        call(cast.scripts[to], RECV, times[to], times[to] + LATENCY, receiving(0, from, 0, i + 1));
    }
    struct outcome outcome = play(&cast);
    assert_in_range(outcome.counts.largest_correction, 1, 300000);
    expect_counts(&outcome, EXCHANGES, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offset_and_drift_are_found_along_a_chain_of_hosts),
        cmocka_unit_test(collectives_alone_align_the_clocks),
        cmocka_unit_test(one_host_has_one_clock),
        cmocka_unit_test(one_way_traffic_moves_a_clock_only_as_far_as_it_must),
        cmocka_unit_test(an_early_arrival_is_moved_and_the_move_fades),
        cmocka_unit_test(a_clock_that_jumps_is_corrected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
