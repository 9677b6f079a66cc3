/* What the members of a team send each other is a file named TOPIC.FROM.TO. */
#include "analysis/team_files.h"

#include "analysis/store.h"
#include "base/alloc.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct sonde_team_file letter_name(const struct sonde_team *team, uint32_t from, uint32_t to,
                                          const char *topic)
{
    char *stem = sonde_format("%s.%" PRIu32, topic, from);
    struct sonde_team_file name = sonde_team_file(team, stem, to);
    free(stem);
    return name;
}

bool sonde_team_send_bytes(const struct sonde_team *team, uint32_t to, const char *topic,
                           const void *bytes, size_t size, struct sonde_error *error)
{
    return sonde_post_file(letter_name(team, team->member, to, topic).path, bytes, size, error);
}

bool sonde_team_send(const struct sonde_team *team, uint32_t to, const char *topic,
                     struct sonde_letter *letter, struct sonde_error *error)
{
    bool sent = sonde_team_send_bytes(team, to, topic, letter->words,
                                      letter->count * sizeof *letter->words, error);
    free(letter->words);
    *letter = (struct sonde_letter){0};
    return sent;
}

/* Waits until the other member has made the file, or has removed it. */
static bool await_file(struct sonde_team *team, uint32_t other, const char *path, bool there,
                       struct sonde_error *error)
{
    while ((access(path, F_OK) == 0) != there && !sonde_member_is_gone(team, other) &&
           sonde_team_has(team, "here", other))
        sonde_team_pause(team);
    if ((access(path, F_OK) == 0) == there)
        return true;
    team->deserted = true;
    return sonde_fail(error,
                      "process %" PRIu32 " of the %" PRIu32 " that share this work has failed",
                      other, team->size);
}

bool sonde_team_await_receipt(struct sonde_team *team, uint32_t to, const char *topic,
                              struct sonde_error *error)
{
    return await_file(team, to, letter_name(team, team->member, to, topic).path, false, error);
}

static void *read_whole(int fd, size_t *size)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    *size = (size_t)status.st_size;
    void *bytes = sonde_allocate(*size, 1);
    if (sonde_file_read(fd, bytes, *size, 0))
        return bytes;
    free(bytes);
    return NULL;
}

void *sonde_team_receive_bytes(struct sonde_team *team, uint32_t from, const char *topic,
                               size_t *size, struct sonde_error *error)
{
    struct sonde_team_file name = letter_name(team, from, team->member, topic);
    if (team->unreadable[from]) {
        sonde_fail(error, "cannot read the files of process %" PRIu32 " in %s", from,
                   team->directory);
        return NULL;
    }
    if (!await_file(team, from, name.path, true, error))
        return NULL;
    int fd = sonde_file_open(name.path, O_RDONLY, 0);
    void *bytes = fd < 0 ? NULL : read_whole(fd, size);
    team->unreadable[from] = !bytes;
    if (!bytes)
        sonde_fail(error, "cannot read %s: %s", name.path, strerror(errno));
    if (fd >= 0)
        sonde_file_close(fd);
    unlink(name.path);
    return bytes;
}

bool sonde_team_receive(struct sonde_team *team, uint32_t from, const char *topic,
                        struct sonde_letter *letter, struct sonde_error *error)
{
    size_t size = 0;
    letter->words = sonde_team_receive_bytes(team, from, topic, &size, error);
    letter->count = letter->words ? size / sizeof *letter->words : 0;
    return letter->words != NULL;
}
