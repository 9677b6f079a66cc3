/* The value of --wrap: LIBRARY:PATTERN, several of them parted by commas. */
#ifndef SONDE_BASE_WRAP_PATTERN_H
#define SONDE_BASE_WRAP_PATTERN_H

#include "base/diag.h"

#include <stddef.h>

enum {
    SONDE_MAX_WRAP_PATTERNS = 64
};

/* Both are for fnmatch. */
struct sonde_wrap_pattern {
    char library[128]; /* a file's name, without its folder */
    char function[384];
};

/* Fills in `patterns`, unless that is NULL. Returns their number, or 0 with the cause. */
size_t sonde_wrap_patterns_parse(const char *text, struct sonde_wrap_pattern *patterns,
                                 struct sonde_error *error);

/* For the table of options. */
bool sonde_wrap_patterns_check(const char *text, struct sonde_error *error);

#endif
