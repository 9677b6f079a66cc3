/* What libFuzzer's inputs are fed to. tests/e2e/fuzzing.py makes the seeds and runs each target. */
#ifndef SONDE_FUZZ_TARGETS_H
#define SONDE_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

/* `data` is a copy that the target may change, and a NUL follows it. */
typedef void sonde_fuzz_target(char *data, size_t size);

/* These write the file that FUZZ_FILE names, and read the run around it. */
sonde_fuzz_target sonde_fuzz_file, sonde_fuzz_host_file, sonde_fuzz_events, sonde_fuzz_symbols;

sonde_fuzz_target sonde_fuzz_filter, sonde_fuzz_selection, sonde_fuzz_options, sonde_fuzz_mpip,
    sonde_fuzz_ranks, sonde_fuzz_ucx;

sonde_fuzz_target sonde_fuzz_unwind_tables, sonde_fuzz_expression;

#endif
