/* Each rank appends a byte to its host's file, in a hidden folder of the run. Should a vote be late
 * or unseen, the ranks still agree, since only one of them can make the link with the result. */
#include "runtime/vote.h"

#include "base/file.h"
#include "base/options.h"
#include "record/filesystem.h"
#include "record/job.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    char folder[PATH_MAX];
    int32_t voters;
    pid_t caster; /* this process, until the vote is known to be won */
} vote;

int32_t sonde_vote_cast(void)
{
    const struct sonde_rec_header *header = sonde_store_header();
    const char *run = getenv(SONDE_RUN_VARIABLE);
    if (vote.voters || !run || header->rank < 0 || header->world_size < 2 ||
        !sonde_path(vote.folder, "%s/.vote-%016" PRIx64, run, header->world))
        return vote.voters;
    char path[PATH_MAX];
    char host[HOST_NAME_MAX + 1];
    sonde_host_name(host);
    mkdir(vote.folder, 0777);
    int fd = sonde_path(path, "%s/%s.votes", vote.folder, host)
                 ? sonde_file_open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0666)
                 : -1;
    if (fd >= 0) {
        sonde_file_write(fd, "+", 1, 0); /* Linux appends, whatever the offset */
        sonde_file_close(fd);
    }
    vote.voters = header->world_size;
    vote.caster = getpid();
    return vote.voters;
}

static bool count_votes(void *count, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    if (sonde_path_has_suffix(name, ".votes") && sonde_path(path, "%s/%s", vote.folder, name) &&
        stat(path, &status) == 0)
        *(off_t *)count += status.st_size;
    return true;
}

static bool settle(void)
{
    char path[PATH_MAX];
    char result = 'n';
    off_t count = 0;
    if (!sonde_path(path, "%s/result", vote.folder))
        return false;
    if (readlink(path, &result, 1) == 1)
        return result == 'y';
    sonde_directory_visit(vote.folder, count_votes, &count);
    if (symlink(count == vote.voters ? "yes" : "no", path) == 0)
        return count == vote.voters;
    return readlink(path, &result, 1) == 1 && result == 'y';
}

bool sonde_vote_is_unanimous(void)
{
    bool won = settle();
    if (won)
        vote.caster = 0;
    return won;
}

void sonde_vote_clear(void)
{
    sonde_remove_files(vote.folder, "");
    rmdir(vote.folder);
}

/* The ranks that lost a vote cannot tell one another that they have the result. But they all have
 * it long before one of them exits. */
__attribute__((destructor)) static void clear_lost_vote(void)
{
    if (vote.caster != getpid())
        return;
    struct sonde_visit visit = sonde_visit_begin();
    sonde_vote_clear();
    sonde_visit_end(visit);
}
