/* libFuzzer's entry points. The variable FUZZ_TARGET chooses the parser. */
#include "base/alloc.h"
#include "base/hash.h"
#include "sketch.h"
#include "targets.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer's names */
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
/* NOLINTEND(readability-identifier-naming) */

enum form {
    TEXT,
    FIELDS, /* with lengths, so that nearly every insertion or removal is refused at once */
    SKETCH,
};

static const struct target {
    const char *name;
    sonde_fuzz_target *run;
    enum form form;
} targets[] = {
    {"manifest", sonde_fuzz_file, TEXT},
    {"live", sonde_fuzz_file, FIELDS},
    {"host", sonde_fuzz_host_file, FIELDS},
    {"trace", sonde_fuzz_trace_file, FIELDS},
    {"symbols", sonde_fuzz_symbols, FIELDS},
    {"entries", sonde_fuzz_entries, SKETCH},
    {"views", sonde_fuzz_views, SKETCH},
    {"replay", sonde_fuzz_replay, SKETCH},
    {"exports", sonde_fuzz_exports, SKETCH},
    {"timelines", sonde_fuzz_timelines, SKETCH},
    {"documents", sonde_fuzz_documents, SKETCH},
    {"filter", sonde_fuzz_filter, TEXT},
    {"selection", sonde_fuzz_selection, TEXT},
    {"options", sonde_fuzz_options, TEXT},
    {"mpip", sonde_fuzz_mpip, TEXT},
    {"ranks", sonde_fuzz_ranks, TEXT},
    {"ucx", sonde_fuzz_ucx, TEXT},
    {"unwind", sonde_fuzz_unwind_tables, FIELDS},
    {"expression", sonde_fuzz_expression, TEXT},
};

static const struct target *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < SONDE_COUNT_OF(targets); i++) {
        target = &targets[i];
        if (strcmp(target->name, name) == 0)
            return 0;
    }
    fputs("FUZZ_TARGET names none of the targets in tests/fuzz/main.c\n", stderr);
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *copy = memcpy(sonde_calloc(size + 1, 1), data, size);
    target->run(copy, size);
    free(copy);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const size_t header_size = 256;
    if (target->form == TEXT || (target->form == FIELDS && seed % 8 == 0))
        return LLVMFuzzerMutate(data, size, capacity);
    for (unsigned i = 0; i <= seed / 8 % 4; i++) {
        uint64_t noise = sonde_hash_add(seed, i);
        if (target->form == SKETCH)
            size = sonde_sketch_mutate(data, size, capacity, noise);
        else
            sonde_fuzz_change_field(data, noise % 8 || size < header_size ? size : header_size,
                                    noise);
    }
    return size;
}
