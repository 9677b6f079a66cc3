#include "record/job.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/programs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FARTHEST_PROXY = 16,
    LAUNCH_SKEW_SECONDS = 60,
    REMEMBERED_JOBS = 512,
};

void sonde_host_name(char host[HOST_NAME_MAX + 1])
{
    if (gethostname(host, HOST_NAME_MAX + 1) != 0 || !host[0])
        snprintf(host, HOST_NAME_MAX + 1, "unknown");
    for (char *letter = host; *letter; letter++) {
        if (*letter == '/' || (unsigned char)*letter <= ' ' || (letter == host && *letter == '.'))
            *letter = '_';
    }
}

static uint64_t add_variable(uint64_t hash, const char *name)
{
    const char *value = getenv(name);
    return value ? sonde_hash_bytes(hash, value, strlen(value)) : hash;
}

static int32_t number_in(const char *name, int32_t otherwise)
{
    const char *value = getenv(name);
    char *end = NULL;
    long number = value ? strtol(value, &end, 10) : -1;
    return number >= 0 && number <= INT32_MAX && end != value && !*end ? (int32_t)number
                                                                       : otherwise;
}

/* Tells a process from any other, on any host, also after its id has been reused. */
static uint64_t process_key(pid_t pid)
{
    char boot[64];
    char host[HOST_NAME_MAX + 1];
    struct sonde_process_facts facts;
    sonde_file_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    sonde_host_name(host);
    sonde_process_facts(pid, &facts);
    uint64_t hash = sonde_hash_bytes(sonde_hash_bytes(0, boot, strlen(boot)), host, strlen(host));
    return sonde_hash_add(sonde_hash_add(hash, (uint64_t)pid), facts.started);
}

/* Version 4 gives each launch a random key. Version 5 names its worlds "prterun-HOST-PID@N". */
static bool identify_open_mpi(struct sonde_job *job)
{
    const char *name = getenv("PMIX_NAMESPACE");
    if (name && !strncmp(name, "prterun-", strlen("prterun-")))
        job->key = sonde_hash_bytes(0, name, strcspn(name, "@"));
    else
        job->key = add_variable(0, "OMPI_MCA_orte_precondition_transports");
    if (!job->key)
        job->key = add_variable(0, "PMIX_NAMESPACE");
    job->world = add_variable(job->key, "PMIX_NAMESPACE");
    return job->key != 0;
}

static uint64_t add_argument(uint64_t hash, const char *command, const char *option)
{
    const char *value = strstr(command, option);
    if (!value)
        return hash;
    value += strlen(option);
    return sonde_hash_bytes(hash, value, strcspn(value, " "));
}

static pid_t find_hydra_proxy(struct sonde_process_facts *facts)
{
    pid_t pid = getppid();
    for (int step = 0; step < FARTHEST_PROXY && sonde_process_facts(pid, facts); step++) {
        if (!strncmp(facts->name, "hydra_", strlen("hydra_")))
            return pid;
        pid = facts->parent;
    }
    return 0;
}

static int64_t start_time(const struct sonde_process_facts *facts)
{
    struct timespec uptime = {0};
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return time(NULL) - uptime.tv_sec + (int64_t)facts->started / sysconf(_SC_CLK_TCK);
}

/* Hydra exports no job id. Where one proxy serves the whole world, that process and its parent are
 * exact identities. Otherwise the port of mpiexec is, except that a later job may reuse it. */
static bool identify_hydra(struct sonde_job *job)
{
    struct sonde_process_facts facts;
    pid_t proxy = find_hydra_proxy(&facts);
    if (!proxy)
        return false;
    if (number_in("MPI_LOCALNRANKS", -1) == job->size) {
        job->key = process_key(facts.parent);
        job->world = process_key(proxy);
        return true;
    }
    char command[2048];
    sonde_process_command(proxy, command, sizeof command);
    job->key = add_argument(add_variable(0, "I_MPI_HYDRA_UUID"), command, " --control-port ");
    job->world = add_argument(job->key, command, " --pgid ");
    job->not_before = start_time(&facts) - LAUNCH_SKEW_SECONDS;
    return true;
}

/* A step of one task may be an interactive shell, in which each command is a job of its own. */
static bool identify_slurm(struct sonde_job *job)
{
    job->key = add_variable(add_variable(0, "SLURM_JOB_ID"), "SLURM_STEP_ID");
    job->world = job->key = add_variable(job->key, "SLURM_RESTART_COUNT");
    return job->size > 1 && getenv("SLURM_STEP_ID");
}

static bool identify_by_job_id(struct sonde_job *job)
{
    job->key = add_variable(add_variable(0, "PMIX_NAMESPACE"), "PALS_APID");
    job->world = job->key = add_variable(job->key, "FLUX_JOB_ID");
    return job->key != 0;
}

/* An MPI's own launcher comes first, since it may itself run inside a step of the batch system. */
static const struct launcher {
    const char *rank, *size;
    bool (*identify)(struct sonde_job *job);
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", identify_open_mpi},
    {"PMI_RANK", "PMI_SIZE", identify_hydra},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", identify_by_job_id},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", identify_slurm},
    {"PALS_RANKID", "PMI_SIZE", identify_by_job_id},
    {"PMIX_RANK", "PMIX_SIZE", identify_by_job_id},
};

void sonde_job_identify(struct sonde_job *job)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(launchers); i++) {
        *job = (struct sonde_job){.rank = number_in(launchers[i].rank, -1),
                                  .size = number_in(launchers[i].size, 0)};
        if (job->rank >= 0 && launchers[i].identify(job))
            return;
    }
    uint64_t key = process_key(getpid());
    *job = (struct sonde_job){.key = key, .world = key, .rank = -1};
}

/* Puts the key in its slot of the user's file, and returns whether it was there already. */
static bool has_spoken(int fd, uint64_t key)
{
    struct stat status;
    uint64_t found = 0;
    uint64_t slot = key % REMEMBERED_JOBS * sizeof key;
    if (fstat(fd, &status) != 0 || status.st_uid != geteuid() || status.st_nlink != 1 ||
        status.st_mode & 077 || !sonde_file_lock(fd, LOCK_EX))
        return false;
    bool known = sonde_file_read(fd, &found, sizeof found, slot) && found == key;
    sonde_file_write(fd, &key, sizeof key, slot);
    sonde_file_lock(fd, LOCK_UN);
    return known;
}

void sonde_job_say_once(const struct sonde_job *job, const char *message)
{
    char path[PATH_MAX];
    int fd = job->rank >= 0 && sonde_path(path, "/tmp/.sonde-%u", geteuid())
                 ? sonde_file_open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600)
                 : -1;
    if (fd < 0 || !has_spoken(fd, job->key))
        sonde_say("%s", message);
    if (fd >= 0)
        sonde_file_close(fd);
}
