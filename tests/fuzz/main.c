/* libFuzzer's entry points. The variable FUZZ_TARGET chooses the parser. */
#include "base/alloc.h"
#include "base/hash.h"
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

static void change_field(uint8_t *data, size_t size, uint64_t noise)
{
    static const uint64_t extremes[] = {0, 1, 2, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    const size_t header_size = 256;
    size_t width = noise & 1 ? sizeof(uint32_t) : sizeof(uint64_t);
    size_t reach = (noise >> 1) % 8 || size < header_size ? size : header_size;
    size_t choice = (noise >> 4) % 16;
    uint8_t *field = data + (noise >> 8) % (reach / width) * width;
    if (choice < SONDE_COUNT_OF(extremes))
        memcpy(field, &extremes[choice], width);
    else
        LLVMFuzzerMutate(field, width, width);
}

/* Where there are lengths, it mostly changes a few fields in place, often to an extreme. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    if (!target->has_lengths || size < sizeof(uint64_t) || seed % 16 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    for (unsigned i = 0; i <= seed / 16 % 6; i++)
        change_field(data, size, sonde_hash_add(seed, i));
    return size;
}
