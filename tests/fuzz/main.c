/* libFuzzer's entry points. The variable FUZZ_TARGET chooses the parser. */
#include "base/alloc.h"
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

static const struct target {
    const char *name;
    sonde_fuzz_target *run;
    bool has_lengths; /* so that nearly every insertion or removal is refused at once */
} targets[] = {
    {"manifest", sonde_fuzz_file, false},       {"record", sonde_fuzz_file, true},
    {"host", sonde_fuzz_host_file, true},       {"trace", sonde_fuzz_file, true},
    {"events", sonde_fuzz_events, true},        {"symbols", sonde_fuzz_symbols, true},
    {"filter", sonde_fuzz_filter, false},       {"selection", sonde_fuzz_selection, false},
    {"options", sonde_fuzz_options, false},     {"mpip", sonde_fuzz_mpip, false},
    {"ranks", sonde_fuzz_ranks, false},         {"ucx", sonde_fuzz_ucx, false},
    {"unwind", sonde_fuzz_unwind_tables, true}, {"expression", sonde_fuzz_expression, false},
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

/* Mostly changes one field in place, often to an extreme. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const uint64_t extremes[] = {0, 1, 2, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    size_t width = seed & 1 ? sizeof(uint32_t) : sizeof(uint64_t);
    unsigned choice = (seed >> 1) % 32;
    if (!target->has_lengths || size < width || choice >= 30)
        return LLVMFuzzerMutate(data, size, capacity);
    uint8_t *field = data + (seed >> 6) % (size / width) * width;
    if (choice < SONDE_COUNT_OF(extremes))
        memcpy(field, &extremes[choice], width);
    else
        LLVMFuzzerMutate(field, width, width);
    return size;
}
