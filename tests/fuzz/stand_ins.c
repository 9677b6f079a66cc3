/* The linker puts these in place of sonde's own functions. */
#include "analysis/symbol_files.h"

#include <stdlib.h>

enum {
    LARGEST_ON_HEAP = 1 << 20
};

/* NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl*): the linker's
 */
void *__real_sonde_pages_alloc(size_t size), *__wrap_sonde_pages_alloc(size_t size);
void __real_sonde_pages_free(void *pages, size_t size),
    __wrap_sonde_pages_free(void *pages, size_t size);
bool __wrap_sonde_symbol_files_open(struct sonde_symbol_files *files,
                                    const struct sonde_rec_module *module,
                                    struct sonde_error *error);

/* ASan watches only the heap. */
void *__wrap_sonde_pages_alloc(size_t size)
{
    return size && size <= LARGEST_ON_HEAP ? calloc(1, size) : __real_sonde_pages_alloc(size);
}

void __wrap_sonde_pages_free(void *pages, size_t size)
{
    if (size <= LARGEST_ON_HEAP)
        free(pages);
    else
        __real_sonde_pages_free(pages, size);
}

/* Reading real binaries would take most of a trial. Names come from the run's file `symbols`. */
bool __wrap_sonde_symbol_files_open(struct sonde_symbol_files *files,
                                    const struct sonde_rec_module *module,
                                    struct sonde_error *error)
{
    (void)files;
    return sonde_fail(error, "%s is not read", module->path);
}
/* NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl*) */
