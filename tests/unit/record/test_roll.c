#include "base/file.h"
#include "record/roll.h"
#include "support/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static char run[PATH_MAX];

/* Its locks are not seen here, unless the caller takes one on the result. */
static int other_host_marks(const char *marks)
{
    char path[PATH_MAX];
    assert_true(sonde_path(path, "%s/.ranks.another host", run));
    int fd = sonde_file_open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    assert_true(sonde_file_write(fd, marks, strlen(marks), 0));
    return fd;
}

static void the_last_rank_of_a_host_reports_once(void **state)
{
    (void)state;
    int first = sonde_roll_sign_in(run);
    int second = sonde_roll_sign_in(run);
    close(first);
    assert_false(sonde_roll_is_last(run, 2, false));
    close(second);
    assert_true(sonde_roll_is_last(run, 2, false));
    assert_false(sonde_roll_is_last(run, 2, false));
}

static void hosts_need_no_lock_between_them(void **state)
{
    (void)state;
    close(sonde_roll_sign_in(run));
    close(other_host_marks("++"));
    assert_false(sonde_roll_is_last(run, 4, false));
    close(other_host_marks("=+"));
    assert_false(sonde_roll_is_last(run, 4, false));
    close(other_host_marks("="));
    assert_true(sonde_roll_is_last(run, 4, false));
}

static void after_a_failure_a_free_lock_is_an_end(void **state)
{
    (void)state;
    close(sonde_roll_sign_in(run));
    int other = other_host_marks("+");
    assert_true(sonde_file_lock(other, LOCK_SH));
    assert_false(sonde_roll_is_last(run, 2, true));
    close(other);
    assert_true(sonde_roll_is_last(run, 2, true));
}

static int make_run(void **state)
{
    (void)state;
    return !sonde_path(run, "/tmp/sonde-roll-XXXXXX") || !mkdtemp(run);
}

/* Fails if the roll has left anything. */
static int remove_run(void **state)
{
    (void)state;
    return rmdir(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_last_rank_of_a_host_reports_once, make_run, remove_run),
        cmocka_unit_test_setup_teardown(hosts_need_no_lock_between_them, make_run, remove_run),
        cmocka_unit_test_setup_teardown(after_a_failure_a_free_lock_is_an_end, make_run,
                                        remove_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
