#include "base/programs.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each name has a blank on both sides. hydra_bstrap_pr is how the kernel shortens that name. */
static const char launchers[] =
    " mpirun mpiexec mpirun.openmpi mpiexec.openmpi mpirun.mpich mpiexec.mpich mpiexec.hydra "
    "mpiexec.gforker mpirun_rsh mpispawn oshrun shmemrun orterun orted prterun prte prted prun "
    "hydra_pmi_proxy hydra_bstrap_proxy hydra_bstrap_pr srun salloc sbatch slurmstepd aprun palsd "
    "jsrun flux flux-shell sonde ";

static const char utilities[] =
    " sh bash dash ash ksh mksh zsh csh tcsh bsd-csh fish busybox coreutils env ssh rsh sudo su "
    "time timeout nice nohup setsid stdbuf taskset numactl chrt ionice prlimit setarch unshare "
    "nsenter "
    "flock hwloc-bind xargs scontrol squeue sinfo scancel sacct sstat sbcast ompi_info [ test true "
    "false echo printf printenv "
    "sleep date hostname uname id whoami nproc pwd basename dirname readlink realpath which ls cat "
    "cp mv rm ln mkdir rmdir mktemp touch chmod chown stat df du sync tee head tail cut tr wc uniq "
    "seq expr sed grep find ps kill tput stty getconf locale ldconfig ip mount ";

bool sonde_is_listed(const char *list, const char *name)
{
    char word[32];
    return *name && !strchr(name, ' ') &&
           (size_t)snprintf(word, sizeof word, " %s ", name) < sizeof word && strstr(list, word);
}

bool sonde_is_launcher(const char *name)
{
    return sonde_is_listed(launchers, name);
}

bool sonde_is_bystander(const char *name)
{
    return sonde_is_launcher(name) || sonde_is_listed(utilities, name);
}

static bool is_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(path, X_OK) == 0;
}

bool sonde_program_path(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return sonde_path(path, "%s", name) && is_executable(path);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin"; folder;) {
        int length = (int)strcspn(folder, ":");
        if (sonde_path(path, "%.*s%s%s", length, folder, length ? "/" : "", name) &&
            is_executable(path))
            return true;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    errno = ENOENT;
    return false;
}

const char *sonde_own_program(char path[PATH_MAX])
{
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    if (length > 0)
        path[length] = '\0';
    else
        sonde_path(path, "%s", program_invocation_name);
    return path;
}

/* Field `number` of /proc/PID/stat, given the end of field 2. */
static uint64_t stat_field(const char *rest, int number)
{
    for (int field = 2; rest && field < number; field++)
        rest = strchr(rest + 1, ' ');
    return rest ? strtoull(rest, NULL, 10) : 0;
}

bool sonde_process_facts(pid_t pid, struct sonde_process_facts *facts)
{
    char path[32];
    char text[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    sonde_file_text(path, text, sizeof text);
    const char *name = strchr(text, '(');
    const char *rest = strrchr(text, ')');
    *facts = (struct sonde_process_facts){0};
    if (!name || !rest)
        return false;
    snprintf(facts->name, sizeof facts->name, "%.*s", (int)(rest - name - 1), name + 1);
    facts->parent = (pid_t)stat_field(rest, 4);
    facts->started = stat_field(rest, 22);
    return true;
}

void sonde_process_command(pid_t pid, char *text, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    ssize_t length = sonde_file_text(path, text, size);
    for (ssize_t i = 0; i + 1 < length; i++) {
        if (!text[i])
            text[i] = ' ';
    }
}
