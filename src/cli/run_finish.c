#include "base/file.h"
#include "base/sleep.h"
#include "cli/report.h"
#include "cli/run.h"
#include "export/experiment.h"
#include "export/mpip.h"
#include "record/checkpoint.h"
#include "record/format_counter.h"
#include "record/manifest.h"
#include "record/pack.h"
#include "record/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Inside a launcher each rank's `sonde run` marks its byte in this file, and holds a shared lock on
 * it while its command runs. The one that removes the file reports. */
#define ROLL "%s/.ranks"

enum {
    PAUSE_MS = 20,
    PATIENCE = 50, /* pauses */
    HOST_PAUSE_MS = 100,
    HOST_PATIENCE = 10, /* such pauses, for processes that a command may have left running */
    LOST_HOST_PATIENCE = 50,
};

int sonde_run_sign_in(const char *run, const struct sonde_job *job)
{
    char path[PATH_MAX];
    int fd = sonde_path(path, ROLL, run)
                 ? sonde_file_open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600)
                 : -1;
    if (fd >= 0) {
        sonde_file_lock(fd, LOCK_SH);
        sonde_file_write(fd, "+", 1, (uint64_t)job->rank);
    }
    return fd;
}

static bool all_signed_in(int fd, int32_t ranks)
{
    char mark = '+';
    for (int32_t rank = 0; mark && rank < ranks; rank++) {
        if (!sonde_file_read(fd, &mark, 1, (uint64_t)rank))
            return false;
    }
    return mark != 0;
}

/* A rank that has not signed in may be late, or may run without sonde: the wait is bounded. */
static bool is_last_rank(const char *run, const struct sonde_job *job)
{
    char path[PATH_MAX];
    int fd = sonde_path(path, ROLL, run) ? sonde_file_open(path, O_RDWR | O_NOFOLLOW, 0) : -1;
    if (fd < 0)
        return false;
    bool last = false;
    for (int i = 0; sonde_file_lock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK; i++) {
        if (i == PATIENCE || all_signed_in(fd, job->size)) {
            last = unlink(path) == 0;
            break;
        }
        sonde_file_lock(fd, LOCK_UN);
        sonde_sleep_ms(PAUSE_MS);
    }
    sonde_file_close(fd);
    return last;
}

static bool remove_board(void *run, const char *name)
{
    char path[PATH_MAX];
    if (!strncmp(name, SONDE_BOARD_PREFIX, strlen(SONDE_BOARD_PREFIX)) &&
        sonde_path(path, "%s/%s", (const char *)run, name))
        unlink(path);
    return true;
}

/* On a network file system, the keeper of a host whose ranks were killed is still at work. After a
 * failed launcher, one that stays silent is lost. A rank cannot tell: others may be running. */
static void await_hosts(const struct sonde_run_ending *ending)
{
    for (int i = 0; i < (ending->failed ? LOST_HOST_PATIENCE : HOST_PATIENCE); i++) {
        struct sonde_error ignored; /* the report says it */
        sonde_checkpoint_remains(ending->run, &ignored);
        if (!sonde_checkpoints_are_open(ending->run))
            return;
        sonde_sleep_ms(HOST_PAUSE_MS);
    }
    if (ending->failed && ending->job->rank < 0)
        sonde_checkpoints_give_up(ending->run);
}

int sonde_run_finish(void *context)
{
    const struct sonde_run_ending *ending = context;
    const char *run = ending->run;
    struct sonde_error error;
    sonde_checkpoint_remains(run, &error); /* the keeper may not outlive this process */
    if (ending->job->rank >= 0 && !is_last_rank(run, ending->job))
        return 0;
    /* A launcher that gives up may return before the ranks that it killed are gone. */
    for (int i = 0; ending->failed && i < PATIENCE && sonde_run_is_active(run, NULL); i++)
        sonde_sleep_ms(PAUSE_MS);
    await_hosts(ending);

    sonde_directory_visit(run, remove_board, (void *)run);
    if (!sonde_run_pack(run, NULL, true, &error) || !sonde_snapshots_pack(run, &error) ||
        !sonde_manifest_list_files(run, &error))
        sonde_say("%s", error.text);
    if (access(run, F_OK) != 0)
        return 0;
    sonde_report_finished_run(run, ending->quiet);
    sonde_mpip_leave_reports(run);
    sonde_experiment_leave(run);
    return 0;
}
