/* What libFuzzer's inputs are fed to. tests/e2e/fuzzing.py makes the seeds and runs each target. */
#ifndef SONDE_FUZZ_TARGETS_H
#define SONDE_FUZZ_TARGETS_H

#include "analysis/run.h"

#include <stdio.h>
#include <stdlib.h>

/* `data` is a copy that the target may change, and a NUL follows it. */
typedef void sonde_fuzz_target(char *data, size_t size);

/* These write the file that FUZZ_PATH names, and read the run around it. */
sonde_fuzz_target sonde_fuzz_file, sonde_fuzz_host_file, sonde_fuzz_trace_file, sonde_fuzz_symbols;

/* These take a sketch, and write its run to the folder FUZZ_PATH, which has a manifest. */
sonde_fuzz_target sonde_fuzz_entries, sonde_fuzz_views, sonde_fuzz_replay, sonde_fuzz_exports,
    sonde_fuzz_timelines, sonde_fuzz_documents;

sonde_fuzz_target sonde_fuzz_filter, sonde_fuzz_selection, sonde_fuzz_options, sonde_fuzz_mpip,
    sonde_fuzz_ranks, sonde_fuzz_ucx;

sonde_fuzz_target sonde_fuzz_unwind_tables, sonde_fuzz_expression;

static inline void sonde_fuzz_require(bool promise)
{
    if (!promise)
        abort();
}

const char *sonde_fuzz_path(void);

/* An empty file, in place of any that was there. */
FILE *sonde_fuzz_create(const char *path);

/* Gives the content of a file `symbols` its checksum. */
void sonde_fuzz_seal_symbols(char *data, size_t size);

/* Reads every event. */
void sonde_fuzz_read_trace(struct sonde_run *run);

/* Changes one aligned number, mostly by a little or to an extreme. */
void sonde_fuzz_change_field(uint8_t *data, size_t size, uint64_t noise);

#endif
