#include "base/hash.h"
#include "record/hostfile.h"
#include "record/pack.h"
#include "record/reader.h"
#include "record/rundir.h"
#include "record/writer.h"
#include "support/random.h"
#include "support/unit.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    RECORDS = 3
};

static char run[PATH_MAX];
static char hostfile[PATH_MAX];
static struct sonde_error error;
static uint64_t digests[RECORDS];

struct found {
    int records, alive, wrong, damage;
};

static uint64_t digest(const struct sonde_rec_header *header)
{
    return sonde_hash_bytes(0, header, header->size);
}

static bool on_record(void *context, const struct sonde_record *record, struct sonde_error *unused)
{
    (void)unused;
    struct found *found = context;
    found->records++;
    found->alive += record->alive;
    found->wrong += digest(record->header) != digests[record->header->id % RECORDS];
    return true;
}

static void on_damage(void *context, const char *message)
{
    assert_non_null(strstr(message, run));
    ((struct found *)context)->damage++;
}

static struct found read_run(void)
{
    struct found found = {0};
    struct sonde_record_visitor visitor = {
        .record = on_record, .damage = on_damage, .context = &found};
    assert_true(sonde_records_read(run, &visitor, &error));
    assert_int_equal(found.wrong, 0);
    return found;
}

static struct sonde_writer *write_record(uint64_t id)
{
    struct sonde_random random = sonde_random_seeded(id);
    struct sonde_rec_header header = {.id = id, .state = SONDE_PROCESS_RUNNING};
    struct sonde_writer *writer = sonde_writer_create(run, "h", &header, 40000, &error);
    assert_non_null(writer);
    for (struct sonde_rec_text *entry = NULL;
         (entry = sonde_writer_add(writer, SONDE_REC_NOTE, 8 + sonde_random_below(&random, 300),
                                   sonde_random_below(&random, 2)));) {
        sonde_random_fill(&random, entry->text, 4);
        sonde_writer_publish(writer);
    }
    assert_in_range(sonde_writer_header(writer)->size, 39000, 40000);
    digests[id] = digest(sonde_writer_header(writer));
    return writer;
}

static void packing_takes_ended_records_only(void **state)
{
    (void)state;
    struct sonde_writer *writers[RECORDS];
    for (int i = 0; i < RECORDS; i++)
        writers[i] = write_record((uint64_t)i);
    for (int i = 0; i < RECORDS; i++) {
        assert_true(sonde_run_is_active(run, "h"));
        sonde_writer_abandon(writers[i]);
        assert_true(sonde_run_pack(run, NULL, i % 2, &error));
        struct found found = read_run();
        assert_int_equal(found.records, RECORDS);
        assert_int_equal(found.alive, RECORDS - 1 - i);
        assert_int_equal(found.damage, 0);
    }
    assert_false(sonde_run_is_active(run, NULL));
}

static void every_change_to_a_host_file_is_noticed(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    int fd = open(hostfile, O_RDWR);
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
    for (uint64_t i = 0; i < 300; i++) {
        uint64_t offset = i < 64 ? i : sonde_random_below(&random, size);
        unsigned char old = 0;
        assert_true(sonde_file_read(fd, &old, 1, offset));
        unsigned char changed = old ^ (1U << sonde_random_below(&random, 8));
        assert_true(sonde_file_write(fd, &changed, 1, offset));
        assert_true(read_run().damage > 0);
        assert_true(sonde_file_write(fd, &old, 1, offset));
    }
    for (size -= sizeof(struct sonde_section); size; size = size * 7 / 8) {
        assert_int_equal(ftruncate(fd, (off_t)size), 0);
        assert_int_equal(read_run().damage, 1);
    }
    close(fd);
}

static int make_run(void **state)
{
    (void)state;
    char folder[] = "/tmp/sonde-records-XXXXXX";
    struct sonde_job job = {.key = 1};
    struct sonde_claim claim = {.job = &job, .output = mkdtemp(folder), .command = "test"};
    return !(sonde_run_claim(&claim, &error) && sonde_path(run, "%s", claim.path) &&
             sonde_path(hostfile, "%s/h" SONDE_HOSTFILE_SUFFIX, run));
}

static int remove_run(void **state)
{
    (void)state;
    unlink(hostfile);
    sonde_run_remove_if_empty(run);
    return access(run, F_OK) == 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packing_takes_ended_records_only),
        cmocka_unit_test(every_change_to_a_host_file_is_noticed),
    };
    return cmocka_run_group_tests(tests, make_run, remove_run);
}
