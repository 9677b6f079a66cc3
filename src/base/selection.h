/* Score-P's files for selective recording: on each line a region's name, and then the instances to
 * record, as N, A:B, A: or :B. Never calls malloc. A zeroed struct selects nothing. */
#ifndef SONDE_BASE_SELECTION_H
#define SONDE_BASE_SELECTION_H

#include "base/text_file.h"

#include <stdint.h>

enum {
    SONDE_MAX_INTERVALS = 100000
};

struct sonde_instances {
    const char *name;
    uint64_t first, last; /* from 0, both included */
};

struct sonde_selection {
    struct sonde_instances *intervals; /* by name, then ascending; none overlap */
    size_t count;                      /* at least 1 once it has been read */
    struct sonde_text_file source;
};

/* A syntax error reads "PATH:LINE: cause". After a failure the selection is zeroed. */
bool sonde_selection_read(struct sonde_selection *selection, const char *path,
                          struct sonde_error *error);

/* The same for bytes in memory; `name` is what the error calls them. */
bool sonde_selection_parse(struct sonde_selection *selection, const void *bytes, size_t size,
                           const char *name, struct sonde_error *error);

/* Whether any instance of the region is selected. */
bool sonde_selection_lists(const struct sonde_selection *selection, const char *name);

bool sonde_selection_has(const struct sonde_selection *selection, const char *name,
                         uint64_t instance);

/* Accepts a zeroed struct, and leaves one. */
void sonde_selection_free(struct sonde_selection *selection);

#endif
