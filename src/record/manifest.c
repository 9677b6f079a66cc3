#include "record/manifest.h"

#include "base/pages.h"
#include "record/check.h"
#include "record/hostfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 1280,
    LARGEST_MANIFEST = 16 * 1024 * 1024
};

static size_t format_head(char text[HEAD_SIZE], const struct sonde_manifest *manifest)
{
    size_t length = (size_t)snprintf(
        text, HEAD_SIZE, "sonde-run %d\nstarted %" PRId64 "\njob %016" PRIx64 "\ncommand ",
        SONDE_FORMAT_VERSION, manifest->started, manifest->job);
    for (const char *letter = manifest->command; *letter; letter++)
        text[length++] = (char)((unsigned char)*letter < ' ' ? ' ' : *letter);
    text[length++] = '\n';
    return length;
}

bool sonde_manifest_create(const char *run, const struct sonde_manifest *manifest)
{
    char path[PATH_MAX];
    if (!sonde_path(path, "%s/" SONDE_MANIFEST, run))
        return false;
    int fd = sonde_file_open(path, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW, 0666);
    if (fd < 0)
        return false;
    char text[HEAD_SIZE];
    bool written = sonde_file_write(fd, text, format_head(text, manifest), 0);
    sonde_file_close(fd);
    if (!written) {
        int cause = errno;
        unlink(path);
        errno = cause;
    }
    return written;
}

/* What follows `key` and a blank in `line`, or NULL. */
static const char *value_of(const char *line, const char *key)
{
    size_t length = strlen(key);
    return !strncmp(line, key, length) && line[length] == ' ' ? line + length + 1 : NULL;
}

static bool check_first_line(const char *text, const char *path, struct sonde_error *error)
{
    const char *version = value_of(text, "sonde-run");
    if (!version)
        return sonde_fail(error, "%s is %s", path, *text ? "not a sonde manifest" : "empty");
    return sonde_version_check(strtoull(version, NULL, 10), path, error);
}

/* Returns whether the line is the command, which ends the head. Unknown lines are skipped. */
static bool parse_line(const char *line, struct sonde_manifest *manifest)
{
    const char *started = value_of(line, "started");
    const char *job = value_of(line, "job");
    const char *command = value_of(line, "command");
    if (started)
        manifest->started = strtoll(started, NULL, 10);
    if (job)
        manifest->job = strtoull(job, NULL, 16);
    if (command)
        snprintf(manifest->command, sizeof manifest->command, "%s", command);
    return command != NULL;
}

static bool parse(char *text, struct sonde_manifest *manifest,
                  void (*listed)(void *context, const char *name), void *context)
{
    *manifest = (struct sonde_manifest){0};
    bool whole = false;
    for (char *end = strchr(text, '\n'); end; text = end + 1, end = strchr(text, '\n')) {
        *end = '\0';
        text[strcspn(text, "\r")] = '\0';
        whole |= parse_line(text, manifest);
        if (listed && value_of(text, "file"))
            listed(context, value_of(text, "file"));
    }
    return whole && !*text;
}

static bool fail_to_find(const char *run, const char *path, struct sonde_error *error)
{
    struct stat status;
    if (stat(run, &status) != 0)
        return sonde_fail(error, "cannot read %s: %s", run, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return sonde_fail(error, "%s is not a run: it is not a directory", run);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return sonde_fail(error, "%s is not a run: %s is missing", run, path);
    return sonde_fail_to_read(path, error);
}

bool sonde_manifest_read(const char *run, struct sonde_manifest *manifest,
                         void (*listed)(void *context, const char *name), void *context,
                         struct sonde_error *error)
{
    char *text = sonde_pages_alloc(LARGEST_MANIFEST);
    if (!text)
        return sonde_fail(error, "cannot read %s: out of memory", run);
    char path[PATH_MAX];
    bool good = false;
    if (!sonde_path(path, "%s/" SONDE_MANIFEST, run) ||
        sonde_file_text(path, text, LARGEST_MANIFEST) < 0)
        fail_to_find(run, path, error);
    else if (check_first_line(text, path, error))
        good = parse(text, manifest, listed, context) || sonde_fail(error, "%s is truncated", path);
    sonde_pages_free(text, LARGEST_MANIFEST);
    return good;
}

static bool list_file(void *file, const char *name)
{
    char line[PATH_MAX];
    if (sonde_path_has_suffix(name, SONDE_HOSTFILE_SUFFIX) && sonde_path(line, "file %s\n", name))
        sonde_atomic_write(file, line, strlen(line));
    return true;
}

bool sonde_manifest_list_files(const char *run, struct sonde_error *error)
{
    struct sonde_manifest manifest = {0};
    struct sonde_atomic file;
    char path[PATH_MAX];
    if (!sonde_manifest_read(run, &manifest, NULL, NULL, error) ||
        !sonde_path(path, "%s/" SONDE_MANIFEST, run) || !sonde_atomic_begin(&file, path, error))
        return false;
    char head[HEAD_SIZE];
    sonde_atomic_write(&file, head, format_head(head, &manifest));
    sonde_directory_visit(run, list_file, &file);
    return sonde_atomic_commit(&file, error);
}
