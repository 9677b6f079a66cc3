#include "runtime/forward/forward.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/programs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* By the name of the real file, since links such as mpiexec lead to any vendor's launcher. */
static const struct launcher {
    const char *file;
    const char *called; /* NULL for any name */
    void (*forward)(struct sonde_forwarding *forwarding);
} launchers[] = {
    {"orterun", NULL, sonde_forward_open_mpi},
    {"prte", "prterun", sonde_forward_open_mpi},
    {"mpiexec.hydra", NULL, sonde_forward_hydra},
    {"srun", NULL, sonde_forward_slurm},
};

/* Some packages of Intel MPI have a copy of Hydra where others have a link. */
static const char *true_name(const char *file)
{
    char hydra[PATH_MAX];
    struct stat own;
    struct stat other;
    bool is_copy = !strcmp(sonde_path_base(file), "mpiexec") &&
                   sonde_path(hydra, "%s.hydra", file) && stat(file, &own) == 0 &&
                   stat(hydra, &other) == 0 && own.st_size == other.st_size;
    return is_copy ? "mpiexec.hydra" : sonde_path_base(file);
}

/* The path by which this process was started, so that it keeps its name for ps and kill. */
static const char *own_path(const char *file)
{
    char real[PATH_MAX];
    const char *path = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    return path && realpath(path, real) && !strcmp(real, file) ? path : file;
}

/* Starts the launcher anew. Where that fails it goes on as it is, with all its arguments. */
static void restart(const struct launcher *launcher, const char *file, int argc, char **argv)
{
    const char *given = getenv(SONDE_PRELOAD_VARIABLE);
    char *preload = sonde_strdup(given ? given : "");
    char **copy = (char **)sonde_calloc((size_t)argc, sizeof *copy);
    memcpy((void *)copy, (const void *)(argv + 1), (size_t)argc * sizeof *copy);
    struct sonde_forwarding forwarding = {.launcher = file, .preload = preload, .given = copy};
    unsetenv(SONDE_PRELOAD_VARIABLE); /* once is enough, also for the launchers that it starts */
    sonde_forward_find_names(&forwarding);
    sonde_words_add(&forwarding.line, argv[0]);
    launcher->forward(&forwarding);
    sonde_words_add(&forwarding.line, NULL);
    execv(own_path(file), forwarding.line.items);
    free((void *)copy);
    free(preload);
}

/* glibc gives constructors the arguments of main. */
__attribute__((constructor)) static void forward_if_launcher(int argc, char **argv)
{
    int saved_errno = errno;
    char file[PATH_MAX];
    if (argc < 2 || !getenv(SONDE_PRELOAD_VARIABLE))
        return;
    const char *name = true_name(sonde_own_program(file));
    for (size_t i = 0; i < SONDE_COUNT_OF(launchers); i++) {
        if (!strcmp(name, launchers[i].file) &&
            (!launchers[i].called || strstr(sonde_path_base(argv[0]), launchers[i].called)))
            restart(&launchers[i], file, argc, argv);
    }
    errno = saved_errno;
}
