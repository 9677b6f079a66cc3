/* Memory straight from the kernel, for code that may run where malloc must not be called: inside
 * the program's allocator, or in a signal handler. */
#ifndef SONDE_BASE_PAGES_H
#define SONDE_BASE_PAGES_H

#include <stddef.h>

/* Returns zeroed, private memory, or NULL. Pages cost nothing until touched. Keeps errno. */
void *sonde_pages_alloc(size_t size);

/* `size` is the one given to sonde_pages_alloc. NULL is ignored. Keeps errno. */
void sonde_pages_free(void *pages, size_t size);

#endif
