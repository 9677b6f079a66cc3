/* Gives a format its stream or directory, and moves the result into place. */
#include "export/export.h"

#include "base/alloc.h"
#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct export
{
    const struct sonde_export_format *format;
    struct sonde_export_job job;
    const char *path; /* as the user gave it */
    struct sonde_error *error;
};

static bool cannot_write(const struct export *export)
{
    return sonde_fail(export->error, "cannot write %s: %s", export->path, strerror(errno));
}

/* Closes `out`, which is NULL if opening it failed. */
static bool write_stream(struct export *export, FILE *out)
{
    if (!out)
        return cannot_write(export);
    export->job.out = out;
    bool written = export->format->write(&export->job, export->error);
    if (written && (fflush(out) != 0 || ferror(out)))
        written = cannot_write(export);
    if (fclose(out) != 0 && written)
        written = cannot_write(export);
    return written;
}

static bool write_draft(struct export *export, const char *draft)
{
    if (!export->format->is_directory)
        return write_stream(export, fopen(draft, "wxe"));
    if (mkdir(draft, 0777) != 0)
        return cannot_write(export);
    export->job.directory = draft;
    return export->format->write(&export->job, export->error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* The draft lies in a private directory beside `target`, so that its name is nobody else's. */
static bool write_and_rename(struct export *export, const char *target)
{
    const char *slash = strrchr(target, '/');
    char *scratch =
        sonde_format("%.*s.sonde-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
    bool written = mkdtemp(scratch) || cannot_write(export);
    if (written) {
        char *draft = sonde_format("%s/draft", scratch);
        written =
            write_draft(export, draft) && (rename(draft, target) == 0 || cannot_write(export));
        free(draft);
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    free(scratch);
    return written;
}

static bool note_entry(void *empty, const char *name)
{
    (void)name;
    return *(bool *)empty = false;
}

/* Renaming would tell too, but only after all the work. */
static bool is_vacant(const char *path)
{
    bool empty = true;
    return access(path, F_OK) != 0 || (sonde_directory_visit(path, note_entry, &empty) && empty);
}

/* What `path` links to, or else itself without slashes at the end. */
static char *target_of(const char *path, bool is_directory)
{
    char *linked = realpath(path, NULL);
    size_t length = strlen(path);
    while (is_directory && length > 1 && path[length - 1] == '/')
        length--;
    return linked ? linked : sonde_format("%.*s", (int)length, path);
}

bool sonde_export(const struct sonde_export_format *format, struct sonde_export_job job,
                  const char *path, struct sonde_error *error)
{
    struct export export = {format, job, path, error};
    if (format->lacks)
        return sonde_fail(error, "cannot export to %s: this sonde was built without %s",
                          format->name, format->lacks);
    if (strcmp(path, "-") == 0) {
        if (format->is_directory || (!format->is_text && isatty(STDOUT_FILENO)))
            return sonde_fail(error, "the format %s is not text: give -o a path", format->name);
        export.path = "standard output";
        int copy = dup(STDOUT_FILENO);
        return write_stream(&export, copy < 0 ? NULL : fdopen(copy, "w"));
    }
    struct stat status;
    if (!format->is_directory && stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_stream(&export, fopen(path, "we"));
    if (format->is_directory && !is_vacant(path))
        return sonde_fail(error, "%s exists already: name a new or empty directory", path);
    char *target = target_of(path, format->is_directory);
    bool written = write_and_rename(&export, target);
    free(target);
    return written;
}
