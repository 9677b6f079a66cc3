/* Finds the functions that sonde's wrappers stand in front of. */
#ifndef SONDE_RUNTIME_NEXT_H
#define SONDE_RUNTIME_NEXT_H

#include "base/compiler.h"

/* The C library's own dlsym. RTLD_NEXT and RTLD_DEFAULT mean what they do in libsonde.so. */
SONDE_EXPORT void *sonde_dlsym(void *handle, const char *name);

/* The address of that dlsym, for a wrapper that must jump to it. */
void *sonde_dlsym_address(void);

void *sonde_next_lookup(void **cache, const char *name);

/* The next definition of `name` after sonde's own, kept in `*cache`; NULL if there is none. */
SONDE_HOT void *sonde_next(void **cache, const char *name)
{
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    return SONDE_LIKELY(function) ? function : sonde_next_lookup(cache, name);
}

#endif
