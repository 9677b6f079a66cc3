#include "record/checkpoint.h"
#include "record/filesystem.h"
#include "record/rundir.h"
#include "record/writer.h"
#include "support/random.h"
#include "support/unit.h"

#include <linux/magic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PROCESSES = 40
};

enum fate {
    UNBORN,
    RUNNING,
    ENDED
};

/* A process's `lost` field serves as its counter. */
struct process {
    enum fate fate;
    uint64_t count;
};

static char base[] = "/tmp/sonde-checkpoints-XXXXXX";
static char run[PATH_MAX];
static struct sonde_spool spool;
static struct sonde_error error;

static bool on_record(void *found, const struct sonde_record *record, struct sonde_error *unused)
{
    (void)unused;
    assert_int_equal(record->alive, record->checkpoint != NULL);
    ((struct process *)found)[record->header->id] =
        (struct process){record->alive ? RUNNING : ENDED, record->header->lost};
    return true;
}

static void on_damage(void *context, const char *message)
{
    (void)context;
    fail_msg("%s", message);
}

static void assert_run_holds(const struct process *expected)
{
    struct process found[PROCESSES] = {0};
    struct sonde_record_visitor visitor = {
        .record = on_record, .damage = on_damage, .context = found};
    assert_true(sonde_records_read(run, &visitor, &error));
    bool some_run = false;
    for (size_t i = 0; i < PROCESSES; i++) {
        assert_int_equal(found[i].fate, expected[i].fate);
        assert_int_equal(found[i].count, expected[i].count);
        some_run |= expected[i].fate == RUNNING;
    }
    assert_int_equal(sonde_checkpoints_are_open(run), some_run);
    assert_int_equal(access(spool.path, F_OK) == 0, some_run);
}

static struct sonde_writer *start_process(uint64_t id)
{
    struct sonde_rec_header header = {
        .id = id, .state = SONDE_PROCESS_RUNNING, .flags = SONDE_PROCESS_USES_MPI};
    int joining = sonde_spool_join(&spool, &error);
    assert_true(joining >= 0);
    struct sonde_writer *writer = sonde_writer_create(spool.path, "h", &header, 0, &error);
    assert_non_null(writer);
    sonde_spool_unlock(joining);
    return writer;
}

static void step(struct sonde_random *random, uint64_t id, struct process *process,
                 struct sonde_writer **writer)
{
    if (process->fate == UNBORN) {
        *writer = start_process(id);
        process->fate = RUNNING;
    } else if (process->fate == RUNNING && sonde_random_below(random, 2)) {
        sonde_writer_header(*writer)->lost = ++process->count;
    } else if (process->fate == RUNNING) {
        sonde_writer_abandon(*writer);
        process->fate = ENDED;
    }
}

static void a_checkpoint_shows_each_process_as_it_stands(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    struct process processes[PROCESSES] = {0};
    struct sonde_writer *writers[PROCESSES] = {0};
    uint64_t oldest = 0;
    while (oldest + 1 < PROCESSES || processes[oldest].fate != ENDED) {
        uint64_t id = (oldest + sonde_random_below(&random, 2)) % PROCESSES;
        step(&random, id, &processes[id], &writers[id]);
        oldest += oldest + 1 < PROCESSES && processes[oldest].fate == ENDED;
        if (sonde_random_below(&random, 3) == 0) {
            assert_true(sonde_checkpoint(&spool, sonde_random_below(&random, 2), &error));
            assert_run_holds(processes);
        }
    }
    assert_true(sonde_checkpoint(&spool, true, &error));
    assert_run_holds(processes);

    /* The host starts anew, with empty memory, and serves the same run again. */
    struct sonde_writer *vanished = start_process(0);
    sonde_writer_header(vanished)->lost = processes[0].count = 77;
    assert_true(sonde_checkpoint(&spool, true, &error));
    sonde_writer_discard(vanished);
    assert_true(sonde_checkpoint(&spool, true, &error));
    assert_run_holds(processes);
}

static bool is_lost_after(int64_t seconds)
{
    struct sonde_checkpoint checkpoint = {sonde_realtime_ns() - (uint64_t)(seconds * 1000000000),
                                          1000};
    return sonde_checkpoint_judge("/nonexistent/h.host", &checkpoint).lost;
}

static void a_host_is_lost_after_three_intervals_and_a_minute(void **state)
{
    (void)state;
    assert_false(is_lost_after(-10000)); /* its clock is ahead */
    assert_false(is_lost_after(3001));
    assert_true(is_lost_after(3061));
}

static void file_systems_are_told_apart(void **state)
{
    (void)state;
    assert_string_equal(sonde_network_filesystem(NFS_SUPER_MAGIC), "NFS");
    assert_string_equal(sonde_network_filesystem(V9FS_MAGIC), "9P");
    assert_null(sonde_network_filesystem(EXT4_SUPER_MAGIC));
    assert_null(sonde_network_filesystem(TMPFS_MAGIC));
    assert_null(sonde_network_filesystem(OVERLAYFS_SUPER_MAGIC));
}

static int make_run(void **state)
{
    (void)state;
    struct sonde_job job = {.key = 1};
    struct sonde_claim claim = {.job = &job, .output = run, .command = "test"};
    bool made = mkdtemp(base) && sonde_path(run, "%s/run", base) &&
                sonde_run_claim(&claim, &error) && sonde_spool_name(&spool, base, run, "h", &error);
    spool.label.interval = 3600;
    return !made;
}

static int remove_run(void **state)
{
    (void)state;
    char hostfile[PATH_MAX];
    if (sonde_path(hostfile, "%s/h" SONDE_HOSTFILE_SUFFIX, run))
        unlink(hostfile);
    sonde_run_remove_if_empty(run);
    return rmdir(base);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checkpoint_shows_each_process_as_it_stands),
        cmocka_unit_test(a_host_is_lost_after_three_intervals_and_a_minute),
        cmocka_unit_test(file_systems_are_told_apart),
    };
    return cmocka_run_group_tests(tests, make_run, remove_run);
}
