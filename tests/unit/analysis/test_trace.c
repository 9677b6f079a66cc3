/* Events come back from a stored trace as they went in, and damage only ever shortens it. */
#include "analysis/trace.h"
#include "support/random.h"
#include "traces.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    EVENTS = 40000
};

static struct sonde_event events[EVENTS];

static uint64_t any_size(struct sonde_random *random)
{
    return sonde_random_next(random) >> sonde_random_below(random, 64);
}

static struct sonde_event random_event(struct sonde_random *random, uint64_t *ticks, size_t *depth)
{
    struct sonde_event event = {.type = 1 + sonde_random_below(random, SONDE_EVENT_TYPES - 1)};
    if (event.type == SONDE_EVENT_ENTER || event.type == SONDE_EVENT_LEAVE) {
        event.type = *depth ? SONDE_EVENT_LEAVE : SONDE_EVENT_ENTER;
        *depth = !*depth;
    }
    unsigned fields = sonde_event_fields(event.type);
    event.node = event.type <= SONDE_EVENT_SAMPLE;
    event.id = fields & SONDE_FIELD_ID ? any_size(random) : 0;
    event.comm = fields & SONDE_FIELD_COMM ? sonde_random_below(random, 2) : 0;
    event.peer = fields & SONDE_FIELD_PEER ? (int32_t)any_size(random) : 0;
    event.tag = fields & SONDE_FIELD_TAG ? (int64_t)any_size(random) : 0;
    event.sent = fields & SONDE_FIELD_SENT ? any_size(random) : 0;
    event.received = fields & SONDE_FIELD_RECEIVED ? any_size(random) : 0;
    event.count = fields & SONDE_FIELD_COUNT ? any_size(random) : 0;
    event.ticks = *ticks += fields & SONDE_FIELD_TIME ? any_size(random) >> 30 : 0;
    *ticks += event.duration = fields & SONDE_FIELD_DURATION ? any_size(random) >> 30 : 0;
    return event;
}

static struct test_rank write_random_rank(const struct test_run *run, struct sonde_random *random,
                                          int number)
{
    uint64_t ticks = 0;
    size_t depth = 0;
    for (size_t i = 0; i < EVENTS; i++)
        events[i] = random_event(random, &ticks, &depth);
    struct test_rank rank = test_rank_begin(run, number, number + 1, "host", 0);
    test_rank_call(&rank, "MPI_Send", SONDE_CLASS_P2P);
    assert_true(test_rank_stream(&rank, events, EVENTS)->sequence >= 2);
    test_rank_end(&rank, ticks);
    return rank;
}

/* Checks that the stream is a prefix of `events`, with a warning unless it is all of them. */
static size_t count_readable(const struct test_run *directory)
{
    struct sonde_error error;
    struct sonde_trace_files trace;
    struct sonde_run *run = sonde_run_open(directory->path, &error);
    assert_non_null(run);
    assert_true(sonde_trace_open(run, &trace, &error));
    struct sonde_cursor *cursor = sonde_cursor_open(&trace, 0);
    size_t count = 0;
    for (struct sonde_event event; sonde_cursor_next(cursor, &event); count++) {
        assert_true(count < EVENTS);
        assert_memory_equal(&event, &events[count], sizeof event);
    }
    assert_int_equal(run->warning_count > 0, count < EVENTS);
    sonde_cursor_close(cursor);
    sonde_trace_close(&trace);
    sonde_run_close(run);
    return count;
}

static void events_come_back_and_damage_shortens(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(5);
    struct test_run run = test_run_create();
    struct test_rank rank = write_random_rank(&run, &random, 0);
    assert_int_equal(count_readable(&run), EVENTS);

    int fd = open(rank.trace, O_RDWR);
    off_t size = lseek(fd, 0, SEEK_END);
    for (int round = 0; round < 40; round++) {
        uint8_t byte = 0;
        off_t place = (off_t)sonde_random_below(&random, round % 2 ? (uint64_t)size : 100);
        assert_int_equal(pread(fd, &byte, 1, place), 1);
        uint8_t flipped = byte ^ (uint8_t)(1 << sonde_random_below(&random, 8));
        assert_int_equal(pwrite(fd, &flipped, 1, place), 1);
        assert_true(count_readable(&run) < EVENTS);
        assert_int_equal(pwrite(fd, &byte, 1, place), 1);
    }
    assert_int_equal(ftruncate(fd, size - 1), 0);
    assert_in_range(count_readable(&run), 1, EVENTS - 1);
    close(fd);
    test_run_remove(&run);
}

static void a_torn_chunk_hides_no_other(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(6);
    struct test_run other = test_run_create();
    struct test_run run = test_run_create();
    struct test_rank killed = write_random_rank(&other, &random, 1);
    char path[PATH_MAX];
    assert_true(sonde_path(path, "%s/host" SONDE_TRACE_SUFFIX, run.path));
    assert_int_equal(truncate(killed.trace, 5000), 0);
    assert_int_equal(rename(killed.trace, path), 0);

    write_random_rank(&run, &random, 0);
    assert_int_equal(count_readable(&run), EVENTS);
    test_run_remove(&run);
    test_run_remove(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_and_damage_shortens),
        cmocka_unit_test(a_torn_chunk_hides_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
