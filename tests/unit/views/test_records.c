/* The views of constructed records, whose ticks are seconds. */
#include "record/manifest.h"
#include "record/writer.h"
#include "support/random.h"
#include "support/unit.h"
#include "views/view.h"

#include <ftw.h>
#include <string.h>

static char run_path[] = "/tmp/sonde-views-XXXXXX";

static void *add(struct sonde_writer *writer, enum sonde_rec_type type, const void *body,
                 size_t size)
{
    char *entry = sonde_writer_add(writer, type, size + 16, false);
    size_t start = sizeof(struct sonde_rec_entry);
    memcpy(entry + start, (const char *)body + start, size - start);
    sonde_writer_publish(writer);
    return entry;
}

/* A rank that lives 12 s, 10 of them between Init and Finalize. Returns its first entry. */
static char *write_rank(int rank, uint64_t mpi_seconds)
{
    struct sonde_error error;
    struct sonde_rec_header header = {.id = rank + 1U,
                                      .state = SONDE_PROCESS_EXITED,
                                      .rank = rank,
                                      .world_size = 2,
                                      .pid = rank + 9,
                                      .flags = SONDE_PROCESS_USES_MPI | SONDE_PROCESS_MPI_STARTED |
                                               SONDE_PROCESS_MPI_ENDED |
                                               SONDE_PROCESS_MPI_FINALIZED,
                                      .seconds_per_tick = 1,
                                      .last_ticks = 12,
                                      .span_start = 1,
                                      .span_end = 11};
    struct sonde_writer *writer = sonde_writer_create(run_path, "host", &header, 1 << 20, &error);
    assert_non_null(writer);
    struct sonde_rec_region region = {
        .id = 1, .kind = SONDE_KIND_MPI, .call_class = SONDE_CLASS_P2P};
    struct sonde_rec_region *first = add(writer, SONDE_REC_REGION, &region, sizeof region);
    memcpy(first->name, "MPI_Send", sizeof "MPI_Send");
    for (uint32_t id = 1; id <= 2; id++) {
        struct sonde_rec_thread thread = {.id = id};
        struct sonde_rec_node node = {
            .id = id, .parent = id - 1, .ref = 1, .kind = SONDE_NODE_REGION};
        struct sonde_rec_calls calls = {
            .tally = {.thread = 1, .node = id}, .calls = 1, .ticks = mpi_seconds / id};
        add(writer, SONDE_REC_NODE, &node, sizeof node);
        add(writer, SONDE_REC_THREAD, &thread, sizeof thread);
        add(writer, SONDE_REC_CALLS, &calls, sizeof calls);
    }
    return (char *)first;
}

static char *show_all(size_t budget)
{
    struct sonde_error error;
    char *text = NULL;
    size_t size = 0;
    struct sonde_page page = {open_memstream(&text, &size), 80, false};
    struct sonde_request request = {.run = sonde_run_open_within(run_path, budget, &error),
                                    .top = SIZE_MAX,
                                    .function = "MPI_Send"};
    assert_non_null(request.run);
    for (const struct sonde_view *view = sonde_views; view->name; view++) {
        for (size_t i = 0; i < 2; i++) {
            /* Damage can rename the function. */
            if (!sonde_view_show(view, &sonde_renderers[i], request, &page, &error) &&
                !strstr(error.text, "no function") && !strstr(error.text, "--trace"))
                fail_msg("%s: %s", view->name, error.text);
        }
    }
    sonde_run_close(request.run);
    assert_int_equal(fclose(page.out), 0);
    return text;
}

static void expect(size_t budget, const char *part)
{
    char *text = show_all(budget);
    if (!strstr(text, part))
        fail_msg("no %s in %s", part, text);
    free(text);
}

static void sums_are_exact_and_damage_is_survived(void **state)
{
    (void)state;
    assert_true(mkdtemp(run_path) && sonde_manifest_create(run_path, &(struct sonde_manifest){0}));
    write_rank(0, 2);
    expect(SIZE_MAX, "rank 1 left no usable record");
    char *entries = write_rank(1, 6);
    expect(SIZE_MAX, "\"complete\": true, \"wall_s\": 12, \"compute_s\": 12, \"mpi_s\": 8,");
    expect(SIZE_MAX, "0.75, \"communication_efficiency\": 0.8, \"parallel_efficiency\": 0.6");
    expect(0, "\"calls\": 4, \"self_s\": 8, \"self_share\": 1, \"time_s\": 8,");
    expect(0, "\"time_rank_min_s\": 2, \"time_rank_mean_s\": 4, \"time_rank_max_s\": 6,");
    expect(0, "\"mpi_variance_s2\": 4,");
    struct sonde_random generator = sonde_random_seeded(1);
    for (int round = 0; round < 300; round++) {
        char *byte = entries + sonde_random_below(&generator, 400);
        char saved = *byte;
        sonde_random_fill(&generator, byte, 1);
        free(show_all(SIZE_MAX));
        *byte = saved;
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_are_exact_and_damage_is_survived)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(run_path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return failed;
}
