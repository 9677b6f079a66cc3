/* Score-P's filter files. Never calls malloc, so it may run in a measured process. A filter that
 * has been read never changes, and any thread may ask it. A zeroed struct excludes nothing. */
#ifndef SONDE_BASE_FILTER_H
#define SONDE_BASE_FILTER_H

#include "base/text_file.h"

#include <stdint.h>

/* What a pattern is tried on. */
enum sonde_filter_subject {
    SONDE_FILTER_FILE,
    SONDE_FILTER_NAME,
    SONDE_FILTER_MANGLED,
};

struct sonde_filter_rule {
    /* As for fnmatch. A literal one has no wildcard, and has lost its backslashes. */
    const char *pattern;
    bool is_literal;
    bool excludes;
    enum sonde_filter_subject subject;
    uint64_t hash; /* of a literal pattern */
};

struct sonde_filter {
    struct sonde_filter_rule *rules; /* in the file's order */
    size_t count, capacity;
    struct sonde_text_file source;
};

/* A syntax error reads "PATH:LINE: cause". After a failure the filter is zeroed. */
bool sonde_filter_read(struct sonde_filter *filter, const char *path, struct sonde_error *error);

/* The same for bytes in memory; `name` is what the error calls them. */
bool sonde_filter_parse(struct sonde_filter *filter, const void *bytes, size_t size,
                        const char *name, struct sonde_error *error);

/* Whether the last rule that matches the source file, or the last that matches the region, excludes
 * it. `name` is the demangled name. `file` is NULL or empty where it is unknown, and `mangled`
 * where there is no linker name. Takes time in proportion to the rules: keep the answer. */
bool sonde_filter_excludes(const struct sonde_filter *filter, const char *file, const char *name,
                           const char *mangled);

/* Whether any rule looks at `subject`; if none does, the caller need not find it out. */
bool sonde_filter_uses(const struct sonde_filter *filter, enum sonde_filter_subject subject);

/* Writes a pattern that matches `name` and reads back as one word. `pattern` has room for twice the
 * name's length and 3 bytes. What a text file cannot hold within a word, such as a tab, becomes
 * '?'. */
void sonde_filter_escape(const char *name, char *pattern);

/* Accepts a zeroed struct, and leaves one. */
void sonde_filter_free(struct sonde_filter *filter);

#endif
