/* Allocation for the sonde command, which ends with a message when memory runs out. Code that runs
 * inside a measured process must not use it. */
#ifndef SONDE_BASE_ALLOC_H
#define SONDE_BASE_ALLOC_H

#include "base/compiler.h"

#include <stddef.h>

_Noreturn void sonde_out_of_memory(void);

/* Each result is released with free. */
void *sonde_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *sonde_strdup(const char *text) __attribute__((returns_nonnull));
char *sonde_format(const char *format, ...) SONDE_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for one more than `count` and that one zeroed:
 *     list = sonde_grow(list, count, sizeof *list);
 *     list[count++] = item;
 * The capacity follows from `count`, so the array must come from this function alone. */
void *sonde_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
