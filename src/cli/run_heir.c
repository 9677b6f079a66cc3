/* When a rank fails, Hydra sends SIGKILL to the process group of every rank, so no `sonde run`
 * inside it lives to report. Rank 0 therefore keeps a process outside its group. */
#include "base/sleep.h"
#include "cli/run.h"
#include "record/pack.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAUSE_MS = 50,
    PATIENCE = 40, /* pauses; a launcher that lets the other ranks run on waits that long for us */
    MOST_DESCRIPTORS = 1024
};

static _Noreturn void await_inheritance(int socket, struct sonde_run_ending ending)
{
    setsid();
    /* Hydra learns of a rank's death by its connection closing. */
    dup2(socket, STDIN_FILENO);
    for (int fd = STDERR_FILENO + 1; fd < MOST_DESCRIPTORS; fd++)
        close(fd);
    char dismissal = 0;
    if (read(STDIN_FILENO, &dismissal, 1) == 1)
        _exit(0);
    for (int i = 0; i < PATIENCE && sonde_run_is_active(ending.run, NULL); i++)
        sonde_sleep_ms(PAUSE_MS);
    sonde_sleep_ms(PAUSE_MS); /* for the other ranks' `sonde run` to go too */
    sonde_run_finish(&ending);
    fflush(NULL);
    _exit(0);
}

struct sonde_run_heir sonde_run_appoint_heir(const struct sonde_run_ending *ending)
{
    int ends[2];
    bool in_hydra = getenv("MPI_LOCALNRANKS") != NULL;
    if (ending->job->rank != 0 || !in_hydra ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct sonde_run_heir){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        await_inheritance(ends[1], *ending);
    }
    close(ends[1]);
    return (struct sonde_run_heir){pid, ends[0]};
}

void sonde_run_dismiss_heir(const struct sonde_run_heir *heir)
{
    if (heir->pid > 0 && send(heir->socket, "", 1, MSG_NOSIGNAL) == 1)
        waitpid(heir->pid, NULL, 0);
}
