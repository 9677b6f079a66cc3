/* The tables that the unwinder finds in a program's modules. */
#include "runtime/unwind/cfa.h"
#include "runtime/unwind/expression.h"
#include "targets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ROOM = 1 << 20,
    TABLE_AT = 12, /* in .eh_frame_hdr: pairs of a function's start and its entry */
    MOST_FUNCTIONS = 16
};

/* The unwinder's reads are hidden from ASan, so the input ends where unreadable pages begin. */
static struct sonde_cursor before_a_gap(const char *data, size_t size)
{
    static char *room;
    if (!room) {
        char *pages = mmap(NULL, (size_t)3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages + ROOM, ROOM, PROT_READ | PROT_WRITE) != 0)
            abort();
        room = pages + ROOM;
    }
    size = size < ROOM ? size : ROOM;
    return (struct sonde_cursor){.at = (uintptr_t)memcpy(room + ROOM - size, data, size),
                                 .left = size};
}

void sonde_fuzz_expression(char *data, size_t size)
{
    static struct sonde_stack stack;
    uintptr_t words[4] = {0, 1, UINTPTR_MAX, (uintptr_t)INT64_MIN};
    struct sonde_registers registers = {.stack = &stack};
    for (size_t i = 0; i < SONDE_COUNT_OF(words); i++)
        sonde_registers_set(&registers, i, words[i]);
    sonde_registers_set(&registers, SONDE_REG_SP, (uintptr_t)words);
    uintptr_t result = 0;
    sonde_expression_evaluate(before_a_gap(data, size), &registers, size % 2 ? words : NULL,
                              &result);
}

/* The input is a segment that begins with .eh_frame_hdr. */
void sonde_fuzz_unwind_tables(char *data, size_t size)
{
    static struct sonde_cfa_rows rows;
    struct sonde_cursor segment = before_a_gap(data, size);
    Elf64_Phdr headers[] = {
        {.p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = segment.left, .p_memsz = segment.left},
        {.p_type = PT_GNU_EH_FRAME, .p_flags = PF_R, .p_memsz = segment.left}};
    struct dl_phdr_info image = {
        .dlpi_addr = segment.at, .dlpi_phdr = headers, .dlpi_phnum = SONDE_COUNT_OF(headers)};
    sonde_cursor_take(&segment, TABLE_AT);
    for (size_t i = 0; i < MOST_FUNCTIONS && segment.left; i++) {
        uintptr_t start = image.dlpi_addr + sonde_cursor_signed(&segment, 4);
        sonde_cursor_take(&segment, 4);
        struct sonde_fde fde;
        if (sonde_fde_find(&image, start, &fde))
            sonde_cfa_run(&fde, fde.start + fde.size - 1, &rows);
    }
}
