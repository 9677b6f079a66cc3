/* Finds a function's entry in a module's .eh_frame, as the Linux Standard Base lays it out. Every
 * read stays inside the module's readable segments, whatever the tables say. */
#ifndef SONDE_RUNTIME_UNWIND_EH_FRAME_H
#define SONDE_RUNTIME_UNWIND_EH_FRAME_H

#include "runtime/unwind/cursor.h"

#include <link.h>

/* A frame description entry, together with the common entry that it refers to. */
struct sonde_fde {
    const struct dl_phdr_info *image;
    uintptr_t start, size; /* of the code */
    uint64_t code_factor, data_factor;
    uint64_t return_column;
    uint8_t encoding;  /* of code addresses */
    bool augmented;    /* the entry has a block of further data */
    bool signal_frame; /* its caller was interrupted, and made no call */
    struct sonde_cursor common_program, program;
};

bool sonde_fde_find(const struct dl_phdr_info *image, uintptr_t pc, struct sonde_fde *fde);

/* Reads a code address in the entry's encoding. */
uintptr_t sonde_fde_address(const struct sonde_fde *fde, struct sonde_cursor *cursor);

#endif
