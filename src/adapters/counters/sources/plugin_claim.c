/* A claim is a symbolic link in the run directory, whose target is the id of a process. */
#include "adapters/counters/sources/plugin_claim.h"

#include "adapters/counters/source.h"
#include "base/file.h"
#include "record/job.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char claim[PATH_MAX];

static bool is_abandoned(const char *path)
{
    char holder[16] = "";
    return readlink(path, holder, sizeof holder - 1) > 0 &&
           kill((pid_t)strtol(holder, NULL, 10), 0) != 0 && errno == ESRCH;
}

bool sonde_plugin_claim_host(bool as_rank)
{
    char host[HOST_NAME_MAX + 1];
    char path[PATH_MAX];
    char self[16];
    const char *run = getenv(SONDE_RUN_VARIABLE);
    sonde_plugin_release_host();
    sonde_host_name(host);
    if (!run || !sonde_path(path, "%s/" SONDE_BOARD_PREFIX "%s.plugins-of-%s", run, host,
                            as_rank ? "ranks" : "others"))
        return false;
    if (is_abandoned(path))
        unlink(path);
    snprintf(self, sizeof self, "%d", (int)getpid());
    if (symlink(self, path) == 0) {
        memcpy(claim, path, sizeof claim);
        return true;
    }
    if (errno != EEXIST)
        sonde_counters_warn("a host's plugins are not measured: the run directory takes no link");
    return false;
}

void sonde_plugin_release_host(void)
{
    if (claim[0])
        unlink(claim);
    claim[0] = '\0';
}
