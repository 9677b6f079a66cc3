#include "runtime/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

/* sonde wraps dlsym itself, so the real one has to be found by its version. */
void *sonde_dlsym_address(void)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static void *cache;
    void *address = __atomic_load_n(&cache, __ATOMIC_RELAXED);
    for (size_t i = 0; !address && i < SONDE_COUNT_OF(versions); i++) {
        address = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
        __atomic_store_n(&cache, address, __ATOMIC_RELAXED);
    }
    return address;
}

void *sonde_dlsym(void *handle, const char *name)
{
    void *(*real_dlsym)(void *, const char *) =
        (void *(*)(void *, const char *))sonde_dlsym_address();
    int saved_errno = errno;
    void *symbol = real_dlsym(handle, name);
    if (!symbol)
        dlerror(); /* or the program would find our error waiting */
    errno = saved_errno;
    return symbol;
}

void *sonde_next_lookup(void **cache, const char *name)
{
    void *function = sonde_dlsym(RTLD_NEXT, name);
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    return function;
}
