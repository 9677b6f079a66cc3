#include "analysis/team_files.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/sleep.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct sonde_team_file sonde_team_file(const struct sonde_team *team, const char *stem,
                                       uint32_t member)
{
    struct sonde_team_file name = {""};
    sonde_path(name.path, "%s/%s.%" PRIu32, team->directory, stem, member);
    return name;
}

bool sonde_team_has(const struct sonde_team *team, const char *stem, uint32_t member)
{
    return access(sonde_team_file(team, stem, member).path, F_OK) == 0;
}

/* Opening a directory makes an NFS client forget which names were not in it. */
void sonde_team_pause(const struct sonde_team *team)
{
    sonde_sleep_ms(SONDE_TEAM_PAUSE_MS);
    int fd = sonde_file_open(team->directory, O_RDONLY | O_DIRECTORY, 0);
    if (fd >= 0)
        sonde_file_close(fd);
}

bool sonde_member_holds_lock(const struct sonde_team *team, uint32_t member)
{
    int fd = sonde_file_open(sonde_team_file(team, "here", member).path, O_RDONLY, 0);
    if (fd < 0)
        return false;
    bool held = !sonde_file_lock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    sonde_file_close(fd);
    return held;
}

bool sonde_member_has_died(const struct sonde_team *team, uint32_t member)
{
    return team->sees_locks && !sonde_member_holds_lock(team, member);
}

bool sonde_member_is_gone(const struct sonde_team *team, uint32_t member)
{
    return sonde_team_has(team, "left", member) || sonde_member_has_died(team, member);
}

bool sonde_post_file(const char *path, const void *bytes, size_t size, struct sonde_error *error)
{
    char *draft = sonde_format("%s.tmp", path);
    int fd = sonde_file_open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool written = fd >= 0 && sonde_file_write(fd, bytes, size, 0);
    if (fd >= 0)
        written &= close(fd) == 0;
    written = written && rename(draft, path) == 0;
    if (!written) {
        sonde_fail(error, "cannot write %s: %s", path, strerror(errno));
        unlink(draft); /* on a full disk, the others need the room */
    }
    free(draft);
    return written;
}
