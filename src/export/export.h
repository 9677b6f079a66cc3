/* Writes a run in another tool's format. A new format is a file here and a line in formats.c. */
#ifndef SONDE_EXPORT_EXPORT_H
#define SONDE_EXPORT_EXPORT_H

#include "analysis/rank_list.h"
#include "analysis/run.h"

#include <stdio.h>

enum sonde_mpip_style {
    SONDE_MPIP_AS_OPTIONS, /* with -v, one report follows the other */
    SONDE_MPIP_CONCISE,
    SONDE_MPIP_VERBOSE,
};

/* What the user asked for beside the format. A zeroed struct is the default. */
struct sonde_export_options {
    const char *mpip; /* mpiP's options, as in MPIP, or NULL */
    enum sonde_mpip_style mpip_style;

    /* Of a timeline. Seconds since the run began; an end of 0 is the run's. */
    double window_start, window_end;
    struct sonde_rank_list ranks; /* empty for all */
};

struct sonde_export_job {
    struct sonde_run *run;
    struct sonde_export_options options;
    FILE *out;             /* for a format that is one file; write errors are checked afterwards */
    const char *directory; /* for a format that is a directory: an empty one */
};

struct sonde_export_format {
    const char *name;
    const char *about;
    bool is_directory;
    bool is_text;
    bool is_timeline;  /* it needs a trace, and takes a window and ranks */
    const char *lacks; /* the library without which it was not built, or NULL */
    bool (*write)(const struct sonde_export_job *job, struct sonde_error *error);
};

/* Ends with one whose name is NULL. */
extern const struct sonde_export_format sonde_export_formats[];

/* NULL if there is none of that name. */
const struct sonde_export_format *sonde_export_format_named(const char *name);

/* `path` appears whole or not at all. It replaces a file, but never a directory that holds
 * anything. A pipe or a device is written to as it is, and "-" is standard output. */
bool sonde_export(const struct sonde_export_format *format, struct sonde_export_job job,
                  const char *path, struct sonde_error *error);

/* The formats; docs/exports.md describes them. */
bool sonde_export_mpip(const struct sonde_export_job *job, struct sonde_error *error);
bool sonde_export_darshan(const struct sonde_export_job *job, struct sonde_error *error);
bool sonde_export_cubex(const struct sonde_export_job *job, struct sonde_error *error);
bool sonde_export_folded(const struct sonde_export_job *job, struct sonde_error *error);
bool sonde_export_sqlite(const struct sonde_export_job *job, struct sonde_error *error);
bool sonde_export_perfetto(const struct sonde_export_job *job, struct sonde_error *error);
bool sonde_export_otf2(const struct sonde_export_job *job, struct sonde_error *error);

#endif
