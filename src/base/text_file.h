/* Reads a text file as people save it. Never calls malloc, so it may run in a measured process. */
#ifndef SONDE_BASE_TEXT_FILE_H
#define SONDE_BASE_TEXT_FILE_H

#include "base/diag.h"

#include <stddef.h>

enum {
    SONDE_TEXT_FILE_LIMIT = 16 << 20 /* bytes; a larger file is refused unread */
};

struct sonde_text_file {
    /* Ends with NUL and holds no other. UTF-16 has become UTF-8, byte-order marks are gone, and
     * every line, the last one too, ends with '\n' alone. A no-break space is a blank, and other
     * bytes are kept as they were. The caller may change it in place. */
    char *text;
    size_t capacity;
};

/* The error names the file and the cause. A pipe is refused: each process must be able to read the
 * file again. After a failure there is nothing to free. */
bool sonde_text_file_read(struct sonde_text_file *file, const char *path,
                          struct sonde_error *error);

/* The same for bytes in memory; `name` is what the error calls them. */
bool sonde_text_file_decode(struct sonde_text_file *file, const void *bytes, size_t size,
                            const char *name, struct sonde_error *error);

/* Accepts a zeroed struct, and leaves one. */
void sonde_text_file_free(struct sonde_text_file *file);

#endif
