#include "export/export.h"

#include "base/alloc.h"
#include "export/sqlite/database.h"
#include "views/groups.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A failed draft is thrown away, so it needs no journal. `user_version` is the schema's. */
static const char preamble[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                               "PRAGMA user_version = 1; BEGIN";

static void add_paths(struct sonde_database *database, const struct sonde_run *run)
{
    struct sonde_rows rows =
        sonde_rows_open(database, "call_paths",
                        "id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES call_paths, "
                        "name TEXT, kind TEXT, path TEXT");
    for (uint32_t id = 1; id < run->path_count; id++) {
        const struct sonde_function *function = &run->functions[run->paths[id].function];
        char *text = sonde_path_text(run, id);
        sonde_rows_integer(&rows, id);
        sonde_rows_id(&rows, run->paths[id].parent);
        sonde_rows_text(&rows, function->name);
        sonde_rows_text(&rows, sonde_kind_name(function));
        sonde_rows_text(&rows, text);
        free(text);
    }
    sonde_rows_close(&rows);
}

static void add_properties(struct sonde_database *database, const struct sonde_run *run)
{
    struct sonde_rows rows =
        sonde_rows_open(database, "properties", "rank INTEGER, name TEXT, value TEXT");
    for (const struct sonde_rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        for (size_t i = 0; i < rank->process->property_count; i++) {
            sonde_rows_integer(&rows, rank->number);
            sonde_rows_text(&rows, rank->process->properties[i].name);
            sonde_rows_text(&rows, rank->process->properties[i].value);
        }
    }
    sonde_rows_close(&rows);
}

static void add_warnings(struct sonde_database *database, const struct sonde_run *run)
{
    struct sonde_rows rows = sonde_rows_open(database, "warnings", "text TEXT");
    for (size_t i = 0; i < run->warning_count; i++)
        sonde_rows_text(&rows, run->warnings[i]);
    sonde_rows_close(&rows);
}

/* Views can add paths and warnings, so those come last. */
static bool fill(const char *path, struct sonde_run *run, struct sonde_error *error)
{
    struct sonde_database database = {.error = error};
    sonde_database_check(&database, sqlite3_open(path, &database.handle));
    sonde_database_run(&database, preamble);
    sonde_database_add_views(&database, run);
    sonde_database_add_trace(&database, run);
    add_properties(&database, run);
    add_paths(&database, run);
    add_warnings(&database, run);
    sonde_database_run(&database, "COMMIT");
    sqlite3_close(database.handle);
    return !database.failed;
}

static bool copy(int draft, FILE *out, struct sonde_error *error)
{
    char block[1 << 16];
    ssize_t size = 0;
    while ((size = read(draft, block, sizeof block)) > 0)
        fwrite(block, 1, (size_t)size, out);
    return size == 0 || sonde_fail(error, "cannot read the database's draft: %s", strerror(errno));
}

/* SQLite needs a file that it can seek in, which the output need not be. */
bool sonde_export_sqlite(const struct sonde_export_job *job, struct sonde_error *error)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char *path = sonde_format("%s/sonde-XXXXXX", folder);
    int draft = mkstemp(path);
    bool written = false;
    if (draft < 0) {
        sonde_fail(error, "cannot draft the database in %s: %s", folder, strerror(errno));
    } else {
        written = fill(path, job->run, error) && copy(draft, job->out, error);
        unlink(path);
        close(draft);
    }
    free(path);
    return written;
}
