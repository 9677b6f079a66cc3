/* The waits that a team finds, against those of one process: equal to the last bit. The members are
 * forked, and get a launcher's variables. */
#include "wait_scripts.h"

#include "analysis/team_files.h"
#include "support/random.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    HALF = 2, /* the communicator of the even ranks, or that of the odd ones */
    MOST_MEMBERS = 5,
    LONG_STEPS = 300000 /* of two events each: more than may be kept of one supplier */
};

static const double STEP_MS = 0.001;

static void (*disturb)(struct sonde_run *run, int member); /* an assistant's run; or NULL */

static struct sonde_team *join(int member, int size)
{
    setenv("PMIX_NAMESPACE", script.files.path, 1);
    char *rank = sonde_format("%d", member), *count = sonde_format("%d", size);
    setenv("PMIX_RANK", rank, 1);
    setenv("PMIX_SIZE", count, 1);
    free(rank);
    free(count);
    return sonde_team_join(script.files.path, 0, NULL);
}

/* A process that writes more than `file_limit` bytes to a file fails to. */
static pid_t start_assistant(int member, int size, rlim_t file_limit)
{
    (void)fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    struct sonde_error error;
    struct sonde_team *team = join(member, size);
    struct sonde_run *run = sonde_run_open(script.files.path, &error);
    run->team = team;
    if (disturb)
        disturb(run, member);
    if (file_limit)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_limit, file_limit});
    bool done = team && (sonde_waits_assist(run, &error) || team->deserted);
    sonde_team_leave(team);
    _exit(done ? 0 : 1);
}

static void expect_exit(pid_t child, int code)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), code);
}

static void put_site(FILE *out, struct sonde_wait_site site)
{
    fprintf(out, "\n%d %u %u", site.pattern, site.path, site.rank);
}

static char *describe(const struct sonde_run *run, const struct sonde_waits *waits)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const struct sonde_replay_counts *counts = &waits->counts;
    fprintf(out, "%a %" PRIu64 " %" PRIu64 " %" PRIu64, waits->ideal_span, counts->events,
            counts->messages, counts->corrections);
    for (size_t i = 0; i < waits->wait_count; i++) {
        put_site(out, waits->waits[i].site);
        fprintf(out, " %a %" PRIu64, waits->waits[i].time, waits->waits[i].count);
    }
    for (size_t i = 0; i < waits->cause_count; i++) {
        const struct sonde_cause *cause = &waits->causes[i];
        put_site(out, cause->site);
        fprintf(out, " %u %" PRIu64 " %a", cause->rank, sonde_activity_key(cause->activity),
                cause->time);
    }
    for (size_t i = 0; i < waits->effort_count; i++) {
        const struct sonde_effort *effort = &waits->efforts[i];
        fprintf(out, "\n%u %" PRIu64 " %a %a", effort->rank, sonde_activity_key(effort->activity),
                effort->critical, effort->time);
    }
    for (size_t i = 0; i < run->warning_count; i++)
        fprintf(out, "\n%s", run->warnings[i]);
    assert_int_equal(fclose(out), 0);
    return text;
}

/* The last member has the `file_limit`, if that is not 0. Leaves the result in `script` too. */
static char *find_in_team(int size, struct sonde_wait_query query, rlim_t file_limit)
{
    pid_t children[MOST_MEMBERS];
    for (int member = 1; member < size; member++)
        children[member] = start_assistant(member, size, member == size - 1 ? file_limit : 0);
    struct sonde_team *team = join(0, size);
    assert_int_equal(team != NULL, size > 1);
    struct sonde_error error;
    sonde_waits_free(&script.waits);
    sonde_run_close(script.run);
    query.run = script.run = sonde_run_open(script.files.path, &error);
    assert_non_null(script.run);
    script.run->team = team;
    bool found = sonde_waits_replay(&query, &script.waits, &error);
    sonde_team_leave(team);
    for (int member = 1; member < size; member++)
        expect_exit(children[member], member == size - 1 && file_limit);
    return found ? describe(script.run, &script.waits) : sonde_strdup(error.text);
}

static void expect_same(int size, struct sonde_wait_query query, rlim_t file_limit)
{
    char *alone = find_in_team(1, query, 0);
    char *shared = find_in_team(size, query, file_limit);
    assert_string_equal(shared, alone);
    assert_true(all_waited() > 0);
    free(alone);
    free(shared);
}

/* Writes one rank. All ranks draw the same `plan`, and their own `noise`. Times are coarse, so many
 * events coincide, and are drawn with no regard for causes, so many returns must be moved. */
struct actor {
    struct sonde_random plan, noise;
    int rank;
    double now;
    uint64_t requests;
};

static double tick(struct actor *actor)
{
    return actor->now += STEP_MS * (double)sonde_random_below(&actor->noise, 3);
}

static void act(struct actor *actor, const char *name, struct sonde_event event)
{
    enter(name, tick(actor));
    if (!sonde_random_below(&actor->noise, 16))
        sample("work", tick(actor));
    say(event);
    leave(tick(actor));
}

static void shift(struct actor *actor)
{
    int distance = 1 + (int)sonde_random_below(&actor->plan, (uint64_t)script.size);
    int from = (actor->rank + script.size - distance % script.size) % script.size;
    bool wild = sonde_random_below(&actor->noise, 2);
    uint64_t receive = ++actor->requests, send = ++actor->requests;
    act(actor, "MPI_Irecv", op(SONDE_EVENT_POST, wild ? SONDE_ANY_RANK : from, receive));
    act(actor, "MPI_Isend", op(SONDE_EVENT_SEND, (actor->rank + distance) % script.size, send));
    act(actor, "MPI_Wait", op(SONDE_EVENT_RECEIVE, from, receive));
    act(actor, "MPI_Wait", done(send));
}

static void cancel(struct actor *actor)
{
    uint64_t id = ++actor->requests;
    act(actor, "MPI_Irecv", op(SONDE_EVENT_POST, 0, id));
    act(actor, "MPI_Wait", (struct sonde_event){.type = SONDE_EVENT_CANCELLED, .id = id});
}

static void gather(struct actor *actor)
{
    static const char *const names[] = {"MPI_Barrier", "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce"};
    size_t kind = sonde_random_below(&actor->plan, SONDE_COUNT_OF(names));
    struct sonde_event event = op(SONDE_EVENT_COLLECTIVE, kind < 2 ? SONDE_NO_ROOT : 0, 0);
    event.comm = sonde_random_below(&actor->plan, 2) ? WORLD : HALF;
    event.id = sonde_random_below(&actor->plan, 4) ? 0 : ++actor->requests;
    event.received = 8;
    act(actor, names[kind], event);
    if (event.id)
        act(actor, "MPI_Wait", done(event.id));
}

static void expose(struct actor *actor)
{
    act(actor, "MPI_Win_post", op(SONDE_EVENT_RMA_SYNC, (actor->rank + 1) % script.size, 0));
    act(actor, "MPI_Win_start",
        op(SONDE_EVENT_RMA_SYNC, (actor->rank + script.size - 1) % script.size, 0));
    act(actor, "MPI_Win_complete", op(SONDE_EVENT_RMA_SYNC, SONDE_ALL_RANKS, 0));
    act(actor, "MPI_Win_wait", op(SONDE_EVENT_RMA_SYNC, SONDE_ALL_RANKS, 0));
}

static void poll_in_vain(struct actor *actor)
{
    say_at(tick(actor), (struct sonde_event){.type = SONDE_EVENT_POLLS,
                                             .node = node_named("MPI_Test"),
                                             .count = 5,
                                             .duration = ticks_of(STEP_MS)});
    actor->now += STEP_MS;
}

/* The worker never hears that its last barrier has ended. */
static void work_in_team(double fork, int number)
{
    if (!number)
        say_at(fork, (struct sonde_event){.type = SONDE_EVENT_TEAM_FORK, .id = 1, .count = 2});
    say_at(fork, (struct sonde_event){
                     .type = SONDE_EVENT_TEAM_BEGIN, .id = 1, .peer = number, .count = 2});
    enter("omp barrier", fork + (number ? 1 : 3) * STEP_MS);
    if (number)
        return;
    say((struct sonde_event){.type = SONDE_EVENT_TEAM_BARRIER, .id = 1});
    leave(fork + 4 * STEP_MS);
    say((struct sonde_event){.type = SONDE_EVENT_TEAM_END, .id = 1});
    say((struct sonde_event){.type = SONDE_EVENT_TEAM_JOIN, .id = 1});
}

static void write_actor(struct actor actor, int steps, bool is_killed)
{
    static void (*const moves[])(struct actor *) = {shift,  shift,  gather,
                                                    expose, cancel, poll_in_vain};
    test_rank_comm(&script.rank,
                   (struct sonde_rec_comm){.origin = SONDE_COMM_GROUPED,
                                           .tag = (uint64_t)actor.rank % 2,
                                           .size = (script.size + 1 - actor.rank % 2) / 2,
                                           .rank = actor.rank / 2,
                                           .leader = actor.rank % 2});
    for (int step = 0; step < (is_killed ? steps / 2 : steps); step++)
        moves[sonde_random_below(&actor.plan, SONDE_COUNT_OF(moves))](&actor);
    if (is_killed) {
        enter("MPI_Wait", tick(&actor));
        script.rank.header->last_ticks = script.now;
        end_thread();
        return;
    }
    work_in_team(actor.now, 0);
    end_thread();
    work_in_team(actor.now, 1);
    end_rank(actor.now + 1);
}

static void write_random_run(struct sonde_random *random, int size, bool kills)
{
    static const char *const hosts[] = {"a", "b", "c"};
    uint64_t host_count = 1 + sonde_random_below(random, SONDE_COUNT_OF(hosts));
    int steps = 100 + (int)sonde_random_below(random, 1000);
    int victim = kills ? (int)sonde_random_below(random, (uint64_t)size) : -1;
    struct sonde_random plan = {sonde_random_next(random)};
    script_start(size);
    for (int rank = 0; rank < size; rank++) {
        uint64_t host = (uint64_t)rank % host_count;
        script.rank = test_rank_begin(&script.files, rank, size, hosts[host], ticks_of(7) * host);
        write_actor((struct actor){plan, {sonde_random_next(random)}, rank, 0, 0}, steps,
                    rank == victim);
    }
}

static void random_runs_give_the_same_in_teams_of_any_size(void **state)
{
    struct sonde_random random = sonde_random_seeded(11);
    uint64_t corrections = 0;
    for (int round = 0; round < 20; round++) {
        struct sonde_rank_list second = {&(struct sonde_rank_range){1, 1}, round % 7 == 0};
        write_random_run(&random, 2 + round % 5, round % 3 == 0);
        expect_same(2 + round % (MOST_MEMBERS - 1),
                    (struct sonde_wait_query){.ranks = &second, .by_rank = round / 4 % 2}, 0);
        assert_true(script.waits.counts.messages && script.waits.cause_count);
        assert_true(critical(0, NULL) + critical(1, NULL) > 0);
        assert_true(second.count || round % 3 == 0 || waited(0, SONDE_WAIT_AT_TEAM_BARRIER, NULL));
        corrections += script.waits.counts.corrections;
        script_remove(state);
    }
    assert_true(corrections > 0);
}

static void ask_for_rank(int steps, double from)
{
    for (int step = 0; step < steps; step++) {
        enter("MPI_Comm_rank", from + 2 * step * STEP_MS);
        leave(from + (2 * step + 1) * STEP_MS);
    }
}

/* By the hosts' stamps, all of rank 1 lies before the send that it first waits for. */
static void write_long_run(void)
{
    script_start(2);
    script.rank = test_rank_begin(&script.files, 0, 2, "ahead", ticks_of(60000));
    ask_for_rank(5000, 1);
    send_to(1, 20, 21);
    receive_from(1, 22, 1002);
    end_rank(1003);
    script.rank = test_rank_begin(&script.files, 1, 2, "behind", 0);
    receive_from(0, 1, 21);
    ask_for_rank(LONG_STEPS, 22);
    send_to(0, 1001, 1002);
    end_rank(1003);
}

static const struct sonde_rank_list all_ranks;

static void the_leader_reads_what_comes_too_early_to_be_kept(void **state)
{
    (void)state;
    write_long_run();
    expect_same(3, (struct sonde_wait_query){.ranks = &all_ranks}, 0);
    assert_ms(waited(0, SONDE_LATE_SENDER, "MPI_Recv"), 979);
    assert_ms(waited(1, SONDE_LATE_SENDER, "MPI_Recv"), 19);
}

static void the_leader_reads_what_a_supplier_fails_to_send(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(12);
    write_random_run(&random, 4, false);
    expect_same(4, (struct sonde_wait_query){.ranks = &all_ranks}, 1000);
}

static void a_bookkeeper_that_fails_is_an_error(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(13);
    write_random_run(&random, 4, false);
    char *result = find_in_team(2, (struct sonde_wait_query){.ranks = &all_ranks}, 1000);
    assert_string_equal(result, "process 1 of the 2 that share this work has failed");
    free(result);
}

/* Into the folder `copy`, with damage to the end of a trace. */
static bool copy_file(void *copy, const char *name)
{
    static char bytes[1 << 22];
    struct sonde_error error;
    char from[PATH_MAX], to[PATH_MAX];
    sonde_path(from, "%s/%s", script.files.path, name);
    sonde_path(to, "%s/%s", (const char *)copy, name);
    if (!sonde_path_has_suffix(name, SONDE_TRACE_SUFFIX))
        return link(from, to) == 0 || errno == EPERM; /* a folder */
    size_t size = (size_t)sonde_file_text(from, bytes, sizeof bytes);
    bytes[size - 10] ^= 1;
    return sonde_post_file(to, bytes, size, &error);
}

/* Member 2 of 3 supplies both ranks, and surveys neither. */
static void damage_suppliers_trace(struct sonde_run *run, int member)
{
    static char copy[PATH_MAX];
    if (member != 2)
        return;
    sonde_path(copy, "%s/copy", run->directory);
    mkdir(copy, 0700);
    sonde_directory_visit(run->directory, copy_file, copy);
    run->directory = copy;
}

static void the_leader_reads_what_a_supplier_cannot(void **state)
{
    (void)state;
    script_start(2);
    script.rank = test_rank_begin(&script.files, 0, 2, "host", 0);
    receive_from(1, 1, 1002);
    end_rank(1003);
    script.rank = test_rank_begin(&script.files, 1, 2, "host", 0);
    ask_for_rank(LONG_STEPS, 1);
    send_to(0, 1001, 1002);
    end_rank(1003);
    disturb = damage_suppliers_trace;
    expect_same(3, (struct sonde_wait_query){.ranks = &all_ranks}, 0);
    disturb = NULL;
    assert_ms(waited(0, SONDE_LATE_SENDER, "MPI_Recv"), 1000);
}

static void change_tree(struct sonde_run *run, int member)
{
    (void)member;
    run->nodes[1].function = run->nodes[2].function;
}

/* As in a running job, where a rank has meanwhile reached a path that another had before. */
static void trees_of_one_size_must_also_agree(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(14);
    write_random_run(&random, 2, false);
    disturb = change_tree;
    char *result = find_in_team(2, (struct sonde_wait_query){.ranks = &all_ranks}, 0);
    disturb = NULL;
    assert_non_null(strstr(result, "is not the same for all the processes that read it"));
    free(result);
}

static void a_letter_that_does_not_fit_leaves_nothing(void **state)
{
    (void)state;
    script_start(1);
    char *directory = sonde_format("%s/team", script.files.path);
    char *path = sonde_format("%s/letter", directory);
    assert_int_equal(mkdir(directory, 0700), 0);
    struct rlimit before;
    struct sonde_error error;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    bool posted = sonde_post_file(path, "too long", 8, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(posted);
    assert_int_equal(rmdir(directory), 0);
    free(path);
    free(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_runs_give_the_same_in_teams_of_any_size),
        cmocka_unit_test_teardown(the_leader_reads_what_comes_too_early_to_be_kept, script_remove),
        cmocka_unit_test_teardown(the_leader_reads_what_a_supplier_fails_to_send, script_remove),
        cmocka_unit_test_teardown(a_bookkeeper_that_fails_is_an_error, script_remove),
        cmocka_unit_test_teardown(the_leader_reads_what_a_supplier_cannot, script_remove),
        cmocka_unit_test_teardown(trees_of_one_size_must_also_agree, script_remove),
        cmocka_unit_test_teardown(a_letter_that_does_not_fit_leaves_nothing, script_remove),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
