/* A stream that writes to memory, for the sonde command: as in alloc.h, running out of it ends the
 * command. */
#ifndef SONDE_BASE_DRAFT_H
#define SONDE_BASE_DRAFT_H

#include "base/alloc.h"

#include <stdio.h>

/* After sonde_draft_close, `*text` holds `*size` bytes and a NUL. Release it with free. */
static inline FILE *sonde_draft_open(char **text, size_t *size)
{
    FILE *draft = open_memstream(text, size);
    if (!draft)
        sonde_out_of_memory();
    return draft;
}

static inline void sonde_draft_close(FILE *draft)
{
    if (ferror(draft) || fclose(draft) != 0)
        sonde_out_of_memory();
}

#endif
