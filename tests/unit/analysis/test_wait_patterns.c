/* Each pattern of waiting, on a constructed trace. */
#include "wait_scripts.h"

static void late_sender(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    send_to(1, 100, 101);
    end_rank(101);
    next_rank();
    receive_from(0, 30, 104);
    end_rank(110);
    analyse_with(sonde_waits_replay);
    assert_ms(waited(1, SONDE_LATE_SENDER, "MPI_Recv"), 70);
    assert_ms(all_waited(), 70);
    assert_ms(caused(1, 0, "MPI_Send"), 70);
    assert_ms(critical(0, NULL), 100);
    assert_ms(critical(1, NULL), 4 + 6);
    assert_ms(1e3 * script.waits.ideal_span, 100 + 6);
}

static void late_receiver_only_while_the_send_lasts(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    send_to(1, 10, 52);
    send_to(1, 60, 61);
    end_rank(61);
    next_rank();
    receive_from(0, 50, 52);
    receive_from(0, 90, 91);
    end_rank(91);
    analyse_with(sonde_waits_replay);
    assert_ms(waited(0, SONDE_LATE_RECEIVER, "MPI_Send"), 40);
    assert_ms(all_waited(), 40);
    assert_ms(caused(0, 1, "MPI_Recv"), 40);
}

static void several_requests_wait_once_for_the_latest(void **state)
{
    (void)state;
    script_start(3);
    next_rank();
    call("MPI_Irecv", 1, 2, op(SONDE_EVENT_POST, SONDE_ANY_RANK, 1));
    call("MPI_Irecv", 2, 3, op(SONDE_EVENT_POST, 2, 2));
    enter("MPI_Waitall", 10);
    say(op(SONDE_EVENT_RECEIVE, 1, 1));
    say(op(SONDE_EVENT_RECEIVE, 2, 2));
    leave(85);
    end_rank(85);
    for (int rank = 1; rank <= 2; rank++) {
        next_rank();
        send_to(0, 80.0 / rank, 81);
        end_rank(81);
    }
    analyse_with(sonde_waits_replay);
    assert_ms(waited(0, SONDE_LATE_SENDER, "MPI_Waitall"), 70);
    assert_ms(all_waited(), 70);
    assert_ms(caused(0, 1, NULL), 70);
}

static void polls(const char *name, double from, double to, uint64_t count)
{
    say_at(from, (struct sonde_event){.type = SONDE_EVENT_POLLS,
                                      .node = node_named(name),
                                      .duration = ticks_of(to - from),
                                      .count = count});
}

static void polls_and_probes_wait_for_what_follows_them(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    for (int i = 1; i <= 3; i++)
        send_to(1, 100 * i, 100 * i + 1);
    end_rank(301);
    next_rank();
    call("MPI_Irecv", 1, 2, op(SONDE_EVENT_POST, 0, 1));
    polls("MPI_Test", 20, 50, 300000);
    polls("MPI_Test", 50, 102, 520000);
    call("MPI_Test", 102, 103, op(SONDE_EVENT_RECEIVE, 0, 1));
    enter("MPI_Probe", 140);
    leave(202);
    enter("MPI_Get_count", 202);
    leave(203);
    receive_from(0, 203, 204);
    /* It gives up polling, and is busy when the message comes. */
    polls("MPI_Iprobe", 210, 220, 100000);
    receive_from(0, 400, 401);
    end_rank(401);
    analyse_with(sonde_waits_replay);
    assert_ms(waited(1, SONDE_LATE_SENDER, "MPI_Test"), 80);
    assert_ms(waited(1, SONDE_LATE_SENDER, "MPI_Probe"), 60);
    assert_ms(all_waited(), 140);
    assert_ms(critical(0, NULL) + critical(1, NULL), 401);
}

/* Rank 1 polls `count` times in the 100 ms before the send, for `inside` ms in all. */
static void poll_for_a_message(uint64_t count, double inside)
{
    script_start(2);
    next_rank();
    send_to(1, 100, 101);
    end_rank(101);
    next_rank();
    call("MPI_Irecv", 0, 0, op(SONDE_EVENT_POST, 0, 1));
    polls("MPI_Test", 0, 100, count);
    call("MPI_Wait", 101, 102, op(SONDE_EVENT_RECEIVE, 0, 1));
    end_rank(102);
    struct sonde_rec_calls *calls = test_rank_entry(&script.rank, SONDE_REC_CALLS, sizeof *calls);
    calls->tally.thread = 1;
    calls->tally.node = node_named("MPI_Test");
    calls->calls = count;
    calls->ticks = ticks_of(inside);
    analyse_with(sonde_waits_replay);
}

static void work_between_polls_is_not_waiting(void **state)
{
    (void)state;
    poll_for_a_message(100, 1);
    assert_ms(all_waited(), 1);
    assert_ms(critical(1, NULL), 102);
}

static void nor_is_half_a_microsecond_of_it(void **state)
{
    (void)state;
    poll_for_a_message(200000, 15);
    assert_ms(all_waited(), 15);
}

static void a_bare_loop_of_polls_waits_throughout(void **state)
{
    (void)state;
    poll_for_a_message(1000000, 40);
    assert_ms(all_waited(), 100);
}

static void collectives_wait_by_their_flow(void **state)
{
    (void)state;
    static const double arrivals[][3] = {{10, 40, 25}, {110, 130, 160}, {210, 220, 250}};
    static const double bcast_ends[] = {131, 131, 161};
    script_start(3);
    for (int rank = 0; rank < 3; rank++) {
        next_rank();
        collective("MPI_Allreduce", SONDE_NO_ROOT, arrivals[0][rank], 41);
        collective("MPI_Bcast", 1, arrivals[1][rank], bcast_ends[rank]);
        collective("MPI_Reduce", 0, arrivals[2][rank], rank ? arrivals[2][rank] + 1 : 251);
        call("MPI_Ibarrier", 300 + 20 * rank, 300 + 20 * rank, op(SONDE_EVENT_COLLECTIVE, -1, 7));
        call("MPI_Wait", 305 + 20 * rank, 346, done(7));
        end_rank(346);
    }
    analyse_with(sonde_waits_replay);
    assert_ms(waited(0, SONDE_WAIT_AT_COLLECTIVE, "MPI_Allreduce"), 30);
    assert_ms(waited(2, SONDE_WAIT_AT_COLLECTIVE, "MPI_Allreduce"), 15);
    assert_ms(waited(0, SONDE_LATE_BROADCAST, "MPI_Bcast"), 20);
    assert_ms(waited(0, SONDE_EARLY_REDUCE, "MPI_Reduce"), 40);
    assert_ms(waited(0, SONDE_WAIT_AT_COLLECTIVE, "MPI_Wait"), 35);
    assert_ms(waited(1, SONDE_WAIT_AT_COLLECTIVE, "MPI_Wait"), 15);
    assert_ms(all_waited(), 30 + 15 + 20 + 40 + 35 + 15);
}

static void windows_and_epochs(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    window_call("MPI_Win_create", SONDE_ALL_RANKS, 5, 21);
    window_call("MPI_Win_fence", SONDE_ALL_RANKS, 60, 61);
    window_call("MPI_Win_post", 1, 100, 101);
    window_call("MPI_Win_wait", SONDE_ALL_RANKS, 110, 151);
    end_rank(160);
    next_rank();
    window_call("MPI_Win_create", SONDE_ALL_RANKS, 20, 21);
    window_call("MPI_Win_fence", SONDE_ALL_RANKS, 35, 61);
    window_call("MPI_Win_start", 0, 70, 102);
    window_call("MPI_Win_complete", SONDE_ALL_RANKS, 150, 152);
    end_rank(152);
    analyse_with(sonde_waits_replay);
    assert_ms(waited(0, SONDE_WAIT_AT_WINDOW, "MPI_Win_create"), 15);
    assert_ms(waited(1, SONDE_WAIT_AT_FENCE, "MPI_Win_fence"), 25);
    assert_ms(waited(1, SONDE_LATE_POST, "MPI_Win_start"), 30);
    assert_ms(waited(0, SONDE_LATE_COMPLETE, "MPI_Win_wait"), 40);
    assert_ms(all_waited(), 110);
    assert_ms(critical(1, "MPI_Win_complete"), 48);
}

static void a_lock_is_waited_for_until_its_holder_lets_go(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    window_call("MPI_Win_lock", 0, 10, 11);
    window_call("MPI_Win_unlock", 0, 90, 93);
    end_rank(93);
    next_rank();
    window_call("MPI_Win_lock", 1, 15, 16);
    window_call("MPI_Win_lock", 0, 20, 92);
    window_call("MPI_Win_unlock", 0, 95, 96);
    end_rank(96);
    analyse_with(sonde_waits_replay);
    assert_ms(waited(1, SONDE_LOCK_CONTENTION, "MPI_Win_lock"), 70);
    assert_ms(all_waited(), 70);
    assert_ms(caused(1, 0, NULL), 70);
}

static void team_event(enum sonde_event_type type, double ms, int number)
{
    say_at(ms, (struct sonde_event){.type = type, .id = 1, .peer = number, .count = 2});
}

static void a_team_waits_for_its_slowest_thread(void **state)
{
    (void)state;
    struct sonde_event team_barrier = {.type = SONDE_EVENT_TEAM_BARRIER, .id = 1};
    script_start(2);
    next_rank();
    enter("region", 10);
    team_event(SONDE_EVENT_TEAM_FORK, 10, 0);
    team_event(SONDE_EVENT_TEAM_BEGIN, 10, 0);
    call("omp barrier", 30, 90, team_barrier);
    team_event(SONDE_EVENT_TEAM_END, 90, 0);
    team_event(SONDE_EVENT_TEAM_JOIN, 90, 0);
    leave(90);
    barrier(90, 90);
    end_thread();
    enter("region", 11);
    team_event(SONDE_EVENT_TEAM_BEGIN, 11, 1);
    enter("omp barrier", 20);
    enter("task", 25);
    leave(85);
    say(team_barrier);
    leave(90);
    team_event(SONDE_EVENT_TEAM_END, 90, 1);
    leave(90);
    end_rank(100);
    next_rank();
    barrier(40, 90);
    end_rank(90);
    analyse_with(sonde_waits_replay);
    assert_ms(waited(0, SONDE_WAIT_AT_TEAM_BARRIER, "omp barrier"), 55 + 5);
    assert_ms(critical(0, "task"), 60);
    assert_ms(critical(0, NULL), 100);
    assert_ms(waited(1, SONDE_WAIT_AT_COLLECTIVE, "MPI_Barrier"), 50);
    assert_ms(caused(1, 0, "task"), 50.0 * 55 / 90);
}

static void unmatched_messages_are_counted_and_not_guessed(void **state)
{
    (void)state;
    script_start(2);
    next_rank();
    send_to(1, 50, 51);
    end_rank(51);
    next_rank();
    receive_from(0, 10, 52);
    receive_from(0, 60, 99);
    end_rank(99);
    analyse_with(sonde_waits_replay);
    assert_ms(all_waited(), 40);
    assert_int_equal(script.waits.counts.messages, 1);
    assert_int_equal(script.waits.counts.unmatched_receives, 1);
}

static void a_call_that_never_returned_is_left_out(void **state)
{
    (void)state;
    script_start(2);
    for (int rank = 0; rank < 2; rank++) {
        next_rank();
        barrier(10 + 30 * rank, 41);
        if (rank == 0)
            enter("MPI_Recv", 50);
        end_thread();
        script.rank.header->last_ticks = ticks_of(rank ? 70 : 900);
        script.rank.header->state = SONDE_PROCESS_EXITED; /* without finalising */
    }
    analyse_with(sonde_waits_replay);
    assert_ms(all_waited(), 30);
    assert_ms(critical(1, NULL), 70);
    assert_ms(script.waits.ideal_span, 0);
}

static void the_path_runs_through_a_joined_thread(void **state)
{
    (void)state;
    script_start(1);
    next_rank();
    say_at(10, (struct sonde_event){.type = SONDE_EVENT_THREAD_CREATE, .id = 1});
    script.names[1] = "pthread_join";
    test_rank_region(&script.rank, 0, script.names[1], SONDE_KIND_THREAD, SONDE_CLASS_WAIT);
    enter("pthread_join", 20);
    say_at(81, (struct sonde_event){.type = SONDE_EVENT_THREAD_JOIN, .id = 1});
    leave(81);
    end_thread();
    say_at(12, (struct sonde_event){.type = SONDE_EVENT_THREAD_BEGIN, .id = 1});
    enter("solve", 12);
    leave(80);
    say_at(80, (struct sonde_event){.type = SONDE_EVENT_THREAD_END, .id = 1});
    end_rank(100);
    analyse_with(sonde_waits_replay);
    assert_ms(critical(0, "solve"), 68);
    assert_ms(critical(0, NULL), 100);
}

static void pauses_are_left_out(void **state)
{
    (void)state;
    script_start(2);
    for (int rank = 0; rank < 2; rank++) {
        next_rank();
        say_at(10, (struct sonde_event){.type = SONDE_EVENT_PAUSE});
        say_at(510, (struct sonde_event){.type = SONDE_EVENT_RESUME});
        barrier(520 + 30 * rank, 552);
        end_rank(560);
        script.rank.header->paused_ticks = ticks_of(500);
        script.rank.header->span_end = ticks_of(60);
    }
    analyse_with(sonde_waits_replay);
    assert_ms(caused(0, 1, "MPI_Barrier"), 30);
    assert_ms(critical(0, NULL) + critical(1, NULL), 60);
    assert_ms(1e3 * script.waits.ideal_span, 58);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(late_sender, script_remove),
        cmocka_unit_test_teardown(late_receiver_only_while_the_send_lasts, script_remove),
        cmocka_unit_test_teardown(several_requests_wait_once_for_the_latest, script_remove),
        cmocka_unit_test_teardown(polls_and_probes_wait_for_what_follows_them, script_remove),
        cmocka_unit_test_teardown(work_between_polls_is_not_waiting, script_remove),
        cmocka_unit_test_teardown(nor_is_half_a_microsecond_of_it, script_remove),
        cmocka_unit_test_teardown(a_bare_loop_of_polls_waits_throughout, script_remove),
        cmocka_unit_test_teardown(collectives_wait_by_their_flow, script_remove),
        cmocka_unit_test_teardown(windows_and_epochs, script_remove),
        cmocka_unit_test_teardown(a_lock_is_waited_for_until_its_holder_lets_go, script_remove),
        cmocka_unit_test_teardown(a_team_waits_for_its_slowest_thread, script_remove),
        cmocka_unit_test_teardown(unmatched_messages_are_counted_and_not_guessed, script_remove),
        cmocka_unit_test_teardown(a_call_that_never_returned_is_left_out, script_remove),
        cmocka_unit_test_teardown(the_path_runs_through_a_joined_thread, script_remove),
        cmocka_unit_test_teardown(pauses_are_left_out, script_remove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
