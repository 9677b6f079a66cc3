/* How samples and measured calls divide a thread's time, on constructed records. */
#include "profiles.h"
#include "record/format_overflow.h"
#include "support/random.h"
#include "views/view.h"

#include <math.h>

/* The main thread lives 20 s, 14 of them on the CPU, and its samples carry 13 of those.
 *
 *                         time   samples
 *     app+0x10                   3 s       6 s are outside the calls: 3 s are unexplained
 *       MPI_Send          4 s    4 s
 *       omp parallel      10 s             8 s are outside the barrier: 2 s are unexplained
 *         app+0x20               5 s
 *         libgomp > libc         1 s
 *         omp barrier     2 s
 *
 * Of the 5 unexplained seconds, 1 was on the CPU and 4 were not. */
static void add_work(struct test_rank *rank)
{
    struct sonde_rec_sampling *sampling =
        test_rank_entry(rank, (enum sonde_rec_type)SONDE_REC_SAMPLING, sizeof *sampling);
    sampling->rate = 100;
    add_modules(rank);
    add_thread(rank, 0, 14);
    uint32_t top = add_frame(rank, 0, 1, 0x10);
    uint32_t send = test_rank_region(rank, top, "MPI_Send", SONDE_KIND_MPI, SONDE_CLASS_P2P);
    uint32_t team =
        test_rank_region(rank, top, "omp parallel", SONDE_KIND_OPENMP, SONDE_CLASS_PARALLEL);
    add_call(rank, send, 4);
    add_call(rank, team, 10);
    add_call(rank,
             test_rank_region(rank, team, "omp barrier", SONDE_KIND_OPENMP, SONDE_CLASS_BARRIER),
             2);
    add_samples(rank, top, SONDE_SAMPLE_WORK, 3);
    add_samples(rank, send, SONDE_SAMPLE_IN_CALL, 4);
    add_samples(rank, add_frame(rank, team, 1, 0x20), SONDE_SAMPLE_WORK, 5);
    add_samples(rank, add_frame(rank, add_frame(rank, team, 2, 1), 3, 1), SONDE_SAMPLE_WORK, 1);
    add_thread(rank, SONDE_LIFE_OF_MPI, 2);
    add_samples(rank, top, SONDE_SAMPLE_WORK, 2);
}

static char *show(const struct test_run *run, const char *name, struct sonde_request request)
{
    struct sonde_error error;
    char *text = NULL;
    size_t size = 0;
    struct sonde_page page = {open_memstream(&text, &size), 80, false};
    request.top = SIZE_MAX;
    request.run = sonde_run_open(run->path, &error);
    assert_non_null(request.run);
    for (const struct sonde_view *view = sonde_views; view->name; view++) {
        /* Damage can rename the function. */
        if (strcmp(view->name, name) == 0)
            assert_true(sonde_view_show(view, &sonde_renderers[request.for_text ? 0 : 1], request,
                                        &page, &error) ||
                        request.function);
    }
    sonde_run_close(request.run);
    assert_int_equal(fclose(page.out), 0);
    return text;
}

static void expect(const char *json, const char *row, const char *field, double value)
{
    const char *at = strstr(json, row);
    assert_non_null(at);
    at = strstr(at, field);
    assert_non_null(at);
    double found = strtod(strchr(at, ':') + 1, NULL);
    if (fabs(found - value) > 1e-9)
        fail_msg("%s of %s is %g, not %g", field, row, found, value);
}

static void expect_times(const struct test_run *run)
{
    static const struct {
        const char *path;
        double self, time;
    } rows[] = {{"[\"app+0x10\"]", 3, 17},
                {"\"MPI_Send\"]", 4, 4},
                {"\"omp parallel\"]", 0.4, 10},
                {"\"omp parallel\", \"app+0x20\"]", 5, 5},
                {"\"omp parallel\", \"[OpenMP runtime]\"]", 1, 1},
                {"\"omp parallel\", \"[off CPU]\"]", 1.6, 1.6},
                {"\"omp barrier\"]", 2, 2},
                {"[\"[off CPU]\"]", 2.4, 2.4},
                {"[\"[not sampled]\"]", 0.6, 0.6},
                {"[\"[threads of the MPI library]\"]", 2, 2}};
    char *json = show(run, "paths", (struct sonde_request){0});
    for (size_t i = 0; i < SONDE_COUNT_OF(rows); i++) {
        expect(json, rows[i].path, "\"self_s\"", rows[i].self);
        expect(json, rows[i].path, "\"time_s\"", rows[i].time);
    }
    free(json);
    json = show(run, "summary", (struct sonde_request){0});
    expect(json, "{", "\"threads\"", 1);
    expect(json, "{", "\"thread_time_s\"", 22);
    expect(json, "{", "\"sample_rate_hz\"", 1500.0 / 16);
    free(json);
}

static void times_are_divided_and_damage_is_survived(void **state)
{
    (void)state;
    static const char *const views[] = {"summary", "functions", "paths",
                                        "lines",   "objects",   "callers"};
    struct test_run run = test_run_create();
    struct test_rank rank = test_rank_begin(&run, 0, 1, "host", 0);
    size_t first = rank.header->size;
    add_work(&rank);
    rank.header->state = SONDE_PROCESS_EXITED;
    rank.header->last_ticks = 20 * second;
    expect_times(&run);

    char *entries = (char *)rank.header + first;
    size_t size = sonde_writer_header(rank.writer)->size - first;
    test_rank_begin(&run, 1, 2, "other", 0); /* so that one record stays usable */
    struct sonde_random generator = sonde_random_seeded(2);
    for (size_t round = 0; round < 600; round++) {
        char *byte = entries + sonde_random_below(&generator, size);
        char saved = *byte;
        sonde_random_fill(&generator, byte, 1);
        const char *view = views[round % SONDE_COUNT_OF(views)];
        struct sonde_request request = {.for_text = true};
        request.function = strcmp(view, "callers") == 0 ? "omp parallel" : NULL;
        free(show(&run, view, request));
        *byte = saved;
    }
    test_run_remove(&run);
}

static void the_matrix_adds_up_ranks_by_host(void **state)
{
    (void)state;
    struct test_run run = test_run_create();
    for (int number = 0; number < 3; number++) {
        struct test_rank rank = test_rank_begin(&run, number, 3, number < 2 ? "a" : "b", 0);
        add_thread(&rank, 0, 0);
        union sonde_peer_key key = {.kind = SONDE_PEER_P2P, .rank = number < 2 ? 2 : 0};
        struct sonde_rec_peer *peer = add_tally(&rank, SONDE_REC_PEER, sizeof *peer, 0, key.word);
        peer->messages = 1U << number;
        test_rank_end(&rank, second);
    }
    char *json = show(&run, "matrix", (struct sonde_request){.by = SONDE_BY_HOST});
    expect(json, "\"from\": \"a\", \"to\": \"b\"", "\"messages\"", 1 + 2);
    expect(json, "\"from\": \"b\", \"to\": \"a\"", "\"messages\"", 4);
    free(json);
    test_run_remove(&run);
}

/* An instrumented function is both a region and a frame, and the two have one path. */
static void a_counters_events_count_once_for_each_path(void **state)
{
    (void)state;
    struct test_run run = test_run_create();
    struct test_rank rank = test_rank_begin(&run, 0, 1, "host", 0);
    add_modules(&rank);
    add_thread(&rank, 0, 0);
    uint32_t region =
        test_rank_region(&rank, 0, "app+0x10", SONDE_KIND_FUNCTION, SONDE_CLASS_OTHER);
    uint32_t leaf = add_frame(&rank, add_frame(&rank, region, 1, 0x10), 1, 0x20);
    struct sonde_rec_samples *samples =
        add_tally(&rank, SONDE_REC_OVERFLOWS, sizeof *samples, leaf, 0);
    samples->count = 7;
    samples->cpu_ns = 700;
    test_rank_end(&rank, second);
    char *json = show(&run, "overflow-paths", (struct sonde_request){0});
    assert_non_null(strstr(json, "\"path\": [\"app+0x10\", \"app+0x20\"]"));
    expect(json, "\"name\": \"app+0x10\"", "\"inclusive\"", 700);
    expect(json, "\"name\": \"app+0x20\"", "\"inclusive\"", 700);
    free(json);
    test_run_remove(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_divided_and_damage_is_survived),
        cmocka_unit_test(the_matrix_adds_up_ranks_by_host),
        cmocka_unit_test(a_counters_events_count_once_for_each_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
