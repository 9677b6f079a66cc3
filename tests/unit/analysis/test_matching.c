#include "scripts.h"

#include "analysis/replay/fates.h"
#include "support/random.h"

static void sends_meet_receives_in_the_order_of_posting(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    struct script *sender = cast.scripts[0], *receiver = cast.scripts[1];
    call(sender, SEND, 100, 110, sending(0, 1, 7, 1));
    call(sender, ISEND, 120, 130, sending(5, 1, 7, 2));
    call(sender, WAIT, 140, 150, ending(SONDE_EVENT_DONE, 5));
    call(receiver, IRECV, 10, 20, on_world(SONDE_EVENT_POST, 1, 0, 7));
    call(receiver, IRECV, 30, 40, on_world(SONDE_EVENT_POST, 2, 0, 7));
    call(receiver, WAIT, 50, 200, receiving(2, 0, 7, 2));
    call(receiver, WAIT, 210, 220, receiving(1, 0, 7, 1));
    struct outcome outcome = play(&cast);
    const struct sonde_part *parts = message_of(&outcome, 2);
    assert_int_equal(parts[SONDE_SENDER].begin.enter, 120);
    assert_int_equal(parts[SONDE_SENDER].begin.leave, 130);
    assert_int_equal(parts[SONDE_SENDER].end.leave, 150);
    assert_int_equal(parts[SONDE_RECEIVER].begin.enter, 30);
    assert_int_equal(parts[SONDE_RECEIVER].end.enter, 50);
    assert_int_equal(parts[SONDE_RECEIVER].end.leave, 200);
    assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].end.enter, 210);
    expect_counts(&outcome, 2, 0, 0);
}

/* The distances put the wildcard's end on both sides of the scout's reach. */
static void a_pending_wildcard_keeps_its_turn(void **state)
{
    (void)state;
    for (int idle = SONDE_SCOUT_DISTANCE - 9; idle < SONDE_SCOUT_DISTANCE - 3; idle++) {
        struct cast cast = {.size = 2};
        struct script *sender = cast.scripts[0], *receiver = cast.scripts[1];
        call(sender, SEND, 100, 110, sending(0, 1, 7, 1));
        call(sender, SEND, 120, 130, sending(0, 1, 7, 2));
        call(receiver, IRECV, 10, 20, on_world(SONDE_EVENT_POST, 1, SONDE_ANY_RANK, SONDE_ANY_TAG));
        call(receiver, RECV, 30, 200, receiving(0, 0, 7, 2));
        for (int i = 0; i < idle; i++)
            add(receiver, (struct sonde_event){.type = SONDE_EVENT_SAMPLE, .node = WAIT});
        call(receiver, WAIT, 300, 310, receiving(1, 0, 7, 1));
        call(receiver, IRECV, 320, 330, on_world(SONDE_EVENT_POST, 2, SONDE_ANY_RANK, 7));
        call(receiver, WAIT, 340, 350, ending(SONDE_EVENT_CANCELLED, 2));
        struct outcome outcome = play(&cast);
        assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].begin.enter, 10);
        assert_int_equal(message_of(&outcome, 2)[SONDE_RECEIVER].begin.enter, 30);
        expect_counts(&outcome, 2, 0, 0);
    }
}

static void a_cancelled_request_takes_no_turn_but_a_freed_one_does(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    struct script *sender = cast.scripts[0], *receiver = cast.scripts[1];
    call(sender, ISEND, 100, 110, sending(1, 1, 7, 9));
    call(sender, ISEND, 120, 130, sending(2, 1, 7, 1));
    call(sender, WAIT, 140, 150, ending(SONDE_EVENT_ABANDONED, 2));
    call(sender, WAIT, 400, 410, ending(SONDE_EVENT_CANCELLED, 1));
    call(receiver, IRECV, 10, 20, on_world(SONDE_EVENT_POST, 1, 0, 7));
    call(receiver, RECV, 30, 200, receiving(0, 0, 7, 1));
    call(receiver, WAIT, 300, 310, ending(SONDE_EVENT_CANCELLED, 1));
    struct outcome outcome = play(&cast);
    assert_int_equal(outcome.count, 1);
    assert_int_equal(message_of(&outcome, 1)[SONDE_SENDER].state, SONDE_PART_BEGUN);
    expect_counts(&outcome, 1, 0, 0);
}

static void an_abandoned_wildcard_spoils_only_what_fits_it(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    struct script *sender = cast.scripts[0], *receiver = cast.scripts[1];
    call(sender, SEND, 1, 2, sending(0, 1, 7, 1));
    call(sender, SEND, 120, 130, sending(0, 1, 7, 2));
    call(sender, SEND, 140, 150, sending(0, 1, 8, 3));
    call(receiver, IRECV, 10, 20, on_world(SONDE_EVENT_POST, 1, SONDE_ANY_RANK, 7));
    call(receiver, WAIT, 30, 40, ending(SONDE_EVENT_ABANDONED, 1));
    call(receiver, RECV, 50, 200, receiving(0, 0, 7, 2));
    call(receiver, RECV, 210, 220, receiving(0, 0, 8, 3));
    struct outcome outcome = play(&cast);
    message_of(&outcome, 3);
    expect_counts(&outcome, 1, 2, 1);
}

static void another_thread_may_complete_a_request(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    call(cast.scripts[0], SEND, 100, 110, sending(0, 1, 7, 1));
    call(&cast.scripts[1][1], IRECV, 10, 20, on_world(SONDE_EVENT_POST, 1, SONDE_ANY_RANK, 7));
    call(&cast.scripts[1][0], WAIT, 30, 200, receiving(1, 0, 7, 1));
    struct outcome outcome = play(&cast);
    assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].begin.stream, 2);
    assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].end.stream, 1);
    expect_counts(&outcome, 1, 0, 0);
}

static void threads_that_race_for_an_envelope_are_not_guessed(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    for (uint64_t i = 0; i < 3; i++)
        call(cast.scripts[0], SEND, 100 + 20 * i, 110 + 20 * i, sending(0, 1, 7, 1 + i));
    call(&cast.scripts[1][0], RECV, 10, 200, receiving(0, 0, 7, 2));
    call(&cast.scripts[1][1], RECV, 11, 190, receiving(0, 0, 7, 1));
    call(&cast.scripts[1][1], RECV, 300, 310, receiving(0, 0, 7, 3));
    struct outcome outcome = play(&cast);
    message_of(&outcome, 3);
    expect_counts(&outcome, 1, 2, 2);
}

static void unrecorded_calls_keep_the_count(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    struct script *sender = cast.scripts[0], *receiver = cast.scripts[1];
    add(sender, sending(0, 1, 7, 1));
    add(sender, sending(0, 1, 7, 2));
    add(sender, on_world(SONDE_EVENT_COLLECTIVE, 0, SONDE_NO_ROOT, 0));
    call(sender, SEND, 100, 110, sending(0, 1, 7, 3));
    call(sender, BARRIER, 300, 320, on_world(SONDE_EVENT_COLLECTIVE, 0, SONDE_NO_ROOT, 0));
    add(receiver, receiving(0, 0, 7, 1));
    call(receiver, RECV, 10, 20, receiving(0, 0, 7, 2));
    call(receiver, BARRIER, 22, 24, on_world(SONDE_EVENT_COLLECTIVE, 0, SONDE_NO_ROOT, 0));
    call(receiver, RECV, 30, 200, receiving(0, 0, 7, 3));
    call(receiver, BARRIER, 210, 320, on_world(SONDE_EVENT_COLLECTIVE, 0, SONDE_NO_ROOT, 0));
    struct outcome outcome = play(&cast);
    assert_int_equal(outcome.count, 4);
    assert_int_equal(outcome.meetings[1].parts[0].state, SONDE_PART_UNRECORDED);
    assert_int_equal(outcome.meetings[3].parts[0].begin.enter, 300);
    assert_int_equal(outcome.meetings[3].parts[1].begin.enter, 210);
    assert_int_equal(outcome.counts.partial_meetings, 0);
    message_of(&outcome, 3);
    expect_counts(&outcome, 1, 0, 0);
}

static void missing_ranks_and_short_streams_stall_nothing(void **state)
{
    (void)state;
    struct cast cast = {.size = 3, .absent[2] = true};
    struct script *dying = cast.scripts[0], *living = cast.scripts[1];
    call(dying, SEND, 10, 20, sending(0, 1, 7, 1));
    add(dying, (struct sonde_event){.type = SONDE_EVENT_ENTER, .node = SEND, .ticks = 500});
    call(living, RECV, 10, 30, receiving(0, 0, 7, 1));
    call(living, RECV, 40, 50, receiving(0, 0, 7, 2));
    call(living, RECV, 60, 70, receiving(0, 2, 7, 3));
    call(living, SEND, 80, 90, sending(0, 2, 7, 4));
    call(living, SEND, 92, 94, sending(0, 1 << 30, 7, 5));
    call(living, BARRIER, 100, 110, on_world(SONDE_EVENT_COLLECTIVE, 0, SONDE_NO_ROOT, 0));
    struct outcome outcome = play(&cast);
    assert_int_equal(outcome.unfinished, 1);
    assert_int_equal(outcome.counts.partial_meetings, 1);
    assert_int_equal(outcome.counts.corrections, 0);
    expect_counts(&outcome, 1, 2, 2);
}

static void an_overflowed_communicator_matches_nothing(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    struct sonde_event send = sending(0, 1, 7, 1), receive = receiving(0, 0, 7, 1);
    send.comm = receive.comm = 2;
    for (int i = 0; i < 2; i++)
        cast.second_comms[i] =
            (struct sonde_rec_comm){.origin = SONDE_COMM_OVERFLOW, .size = 2, .rank = i};
    call(cast.scripts[0], SEND, 10, 20, send);
    call(cast.scripts[1], RECV, 10, 30, receive);
    struct outcome outcome = play(&cast);
    expect_counts(&outcome, 0, 1, 1);
}

/* Its groups are world ranks {2, 0} and {3, 1}, in that order. */
static void an_intercommunicator_names_the_remote_group(void **state)
{
    (void)state;
    struct cast cast = {.size = 4};
    for (int i = 0; i < 4; i++) {
        cast.second_comms[i] = (struct sonde_rec_comm){.origin = SONDE_COMM_GROUPED,
                                                       .size = 2,
                                                       .remote_size = 2,
                                                       .rank = i < 2,
                                                       .leader = 2 + i % 2};
        static const int roots[] = {SONDE_BESIDE_ROOT, 0, SONDE_IS_ROOT, 0};
        call(cast.scripts[i], BCAST, 1, 5,
             (struct sonde_event){.type = SONDE_EVENT_COLLECTIVE, .comm = 2, .peer = roots[i]});
    }
    struct sonde_event send = sending(0, 0, 7, 1), receive = receiving(0, 1, 7, 1);
    send.comm = receive.comm = 2;
    call(cast.scripts[0], SEND, 10, 20, send);
    call(cast.scripts[3], RECV, 10, 30, receive);
    struct outcome outcome = play(&cast);
    const struct seen *bcast = &outcome.meetings[0];
    assert_int_equal(bcast->meeting.begun_count, 4);
    assert_int_equal(bcast->meeting.flow, SONDE_FLOW_FROM_ROOT);
    assert_int_equal(bcast->parts[bcast->root].rank, 2);
    assert_int_equal(message_of(&outcome, 1)[SONDE_RECEIVER].rank, 3);
    expect_counts(&outcome, 1, 0, 0);
}

static void fences_and_epochs_are_matched(void **state)
{
    (void)state;
    struct cast cast = {.size = 2};
    struct sonde_event all = on_world(SONDE_EVENT_RMA_SYNC, 0, SONDE_ALL_RANKS, 0);
    struct script *target = cast.scripts[0], *origin = cast.scripts[1];
    add(target, all);
    call(origin, FENCE, 1, 2, all);
    call(target, FENCE, 10, 30, all);
    call(origin, FENCE, 20, 30, all);
    call(target, POST, 50, 55, on_world(SONDE_EVENT_RMA_SYNC, 0, 1, 0));
    call(target, WIN_WAIT, 60, 100, all);
    call(origin, START, 40, 58, on_world(SONDE_EVENT_RMA_SYNC, 0, 0, 0));
    call(origin, COMPLETE, 90, 95, all);
    struct outcome outcome = play(&cast);
    assert_int_equal(outcome.count, 3);
    assert_int_equal(outcome.meetings[1].parts[0].begin.enter, 10);
    assert_int_equal(outcome.meetings[1].parts[1].begin.enter, 20);
    const struct sonde_part *epoch = outcome.meetings[2].parts;
    assert_int_equal(epoch[SONDE_TARGET].begin.enter, 50);
    assert_int_equal(epoch[SONDE_TARGET].end.enter, 60);
    assert_int_equal(epoch[SONDE_ORIGIN].begin.enter, 40);
    assert_int_equal(epoch[SONDE_ORIGIN].end.enter, 90);
    expect_counts(&outcome, 0, 0, 0);
}

static void a_worker_that_is_never_woken_leaves_with_its_team(void **state)
{
    (void)state;
    struct cast cast = {.size = 1};
    struct script *threads = cast.scripts[0];
    for (int i = 0; i < 2; i++)
        add(&threads[i],
            (struct sonde_event){
                .type = SONDE_EVENT_TEAM_BEGIN, .ticks = 5, .id = 9, .peer = i, .count = 2});
    call(&threads[0], TEAM_BARRIER, 10, 40, ending(SONDE_EVENT_TEAM_BARRIER, 9));
    add(&threads[0], (struct sonde_event){.type = SONDE_EVENT_TEAM_JOIN, .ticks = 45, .id = 9});
    add(&threads[0], (struct sonde_event){.type = SONDE_EVENT_SAMPLE, .ticks = 900, .node = WAIT});
    add(&threads[1],
        (struct sonde_event){.type = SONDE_EVENT_ENTER, .ticks = 30, .node = TEAM_BARRIER});
    struct outcome outcome = play(&cast);
    assert_int_equal(outcome.count, 1);
    assert_int_equal(outcome.meetings[0].parts[1].end.enter, 30);
    assert_int_equal(outcome.meetings[0].parts[1].end.leave, 45);
    assert_int_equal(outcome.unfinished, 0);
    expect_counts(&outcome, 0, 0, 0);
}

static void a_barrier_entered_in_a_pause_is_not_missing(void **state)
{
    (void)state;
    struct cast cast = {.size = 1};
    struct script *threads = cast.scripts[0];
    for (int i = 0; i < 2; i++)
        add(&threads[i],
            (struct sonde_event){
                .type = SONDE_EVENT_TEAM_BEGIN, .ticks = 5, .id = 9, .peer = i, .count = 2});
    add(&threads[1], ending(SONDE_EVENT_TEAM_BARRIER, 9));
    call(&threads[0], TEAM_BARRIER, 10, 40, ending(SONDE_EVENT_TEAM_BARRIER, 9));
    struct outcome outcome = play(&cast);
    assert_int_equal(outcome.meetings[0].parts[1].state, SONDE_PART_UNRECORDED);
    assert_int_equal(outcome.counts.partial_meetings, 0);
    expect_counts(&outcome, 0, 0, 0);
}

enum {
    ROUNDS = 300,
    BATCH = 8
};

/* Rank 0 posts a batch of receives, some of them wildcards, and completes them in any order. */
static void add_random_round(struct cast *cast, struct sonde_random *random, uint64_t round)
{
    uint64_t now = 1 + 1000 * round;
    struct sonde_event ends[BATCH];
    for (uint64_t i = 0; i < BATCH; i++) {
        int from = 1 + (int)sonde_random_below(random, 3), tag = (int)sonde_random_below(random, 2);
        uint64_t id = 1 + round * BATCH + i;
        call(cast->scripts[from], SEND, now + 10 * i, now + 10 * i + 5, sending(0, 0, tag, id));
        call(cast->scripts[0], IRECV, now + 10 * i, now + 10 * i + 5,
             on_world(SONDE_EVENT_POST, id, sonde_random_below(random, 2) ? from : SONDE_ANY_RANK,
                      sonde_random_below(random, 2) ? tag : SONDE_ANY_TAG));
        uint64_t place = sonde_random_below(random, i + 1);
        ends[i] = place == i ? (struct sonde_event){0} : ends[place];
        ends[place] = receiving(id, from, tag, id);
    }
    for (uint64_t i = 0; i < BATCH; i++)
        call(&cast->scripts[0][sonde_random_below(random, 2)], WAIT, now + 500 + 10 * i,
             now + 505 + 10 * i, ends[i]);
}

static void random_traffic_is_matched_exactly(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(5);
    struct cast cast = {.size = 4};
    for (uint64_t round = 0; round < ROUNDS; round++)
        add_random_round(&cast, &random, round);
    struct outcome outcome = play(&cast);
    for (size_t i = 0; i < outcome.count; i++)
        assert_int_equal(outcome.meetings[i].parts[0].sent, outcome.meetings[i].parts[1].received);
    expect_counts(&outcome, (uint64_t)ROUNDS * BATCH, 0, 0);
}

static struct sonde_event random_description(struct sonde_random *random)
{
    struct sonde_event event = {
        .type = SONDE_EVENT_SEND +
                sonde_random_below(random, SONDE_EVENT_TEAM_BARRIER - SONDE_EVENT_SEND + 1),
        .id = sonde_random_below(random, 4),
        .comm = (uint32_t)sonde_random_below(random, 8) != 0,
        .peer = (int32_t)sonde_random_below(random, 6) - 2,
        .tag = (int64_t)sonde_random_below(random, 3) - 1,
        .received = sonde_random_below(random, 2)};
    return event;
}

static void count_returns(void *context, const struct sonde_lane *lane,
                          const struct sonde_return *done)
{
    (void)lane, (void)done;
    ++*(size_t *)context;
}

/* Such traces have cycles of waiting, reused ids and ranks that do not exist. */
static void nonsense_is_replayed_to_its_end(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(6);
    for (int trial = 0; trial < 20; trial++) {
        struct cast cast = {.size = 3, .hosts = {"a", "b", "a"}};
        for (uint64_t i = 1; i <= ROUNDS; i++)
            call(&cast.scripts[i % 3][sonde_random_below(&random, 2)],
                 SEND + sonde_random_below(&random, TEAM_BARRIER), 10 * i, 10 * i + 25,
                 random_description(&random));
        size_t returns = 0;
        play_to(&cast, &(struct sonde_consumer){.context = &returns, .leave = count_returns});
        assert_int_equal(returns, ROUNDS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sends_meet_receives_in_the_order_of_posting),
        cmocka_unit_test(a_pending_wildcard_keeps_its_turn),
        cmocka_unit_test(a_cancelled_request_takes_no_turn_but_a_freed_one_does),
        cmocka_unit_test(an_abandoned_wildcard_spoils_only_what_fits_it),
        cmocka_unit_test(another_thread_may_complete_a_request),
        cmocka_unit_test(threads_that_race_for_an_envelope_are_not_guessed),
        cmocka_unit_test(unrecorded_calls_keep_the_count),
        cmocka_unit_test(missing_ranks_and_short_streams_stall_nothing),
        cmocka_unit_test(an_overflowed_communicator_matches_nothing),
        cmocka_unit_test(an_intercommunicator_names_the_remote_group),
        cmocka_unit_test(fences_and_epochs_are_matched),
        cmocka_unit_test(a_worker_that_is_never_woken_leaves_with_its_team),
        cmocka_unit_test(a_barrier_entered_in_a_pause_is_not_missing),
        cmocka_unit_test(random_traffic_is_matched_exactly),
        cmocka_unit_test(nonsense_is_replayed_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
