/* libsonde-fpe.so wraps the calls that would turn the traps off, or make one fatal. This finds the
 * functions behind its wrappers. */
#ifndef SONDE_ADAPTERS_FPE_NEXT_H
#define SONDE_ADAPTERS_FPE_NEXT_H

#include <stdbool.h>

struct sonde_fpe_next {
    const char *name;
    void *function; /* NULL until it is found */
};

/* With `anywhere`, libraries in a local scope are searched too, as libm may be. */
void *sonde_fpe_find(struct sonde_fpe_next *next, bool anywhere);

/* Found early, since a search takes the loader's lock and clears what dlerror has to tell. */
#define SONDE_FPE_NEXT(name)                                                                       \
    static struct sonde_fpe_next next_##name = {#name, NULL};                                      \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        sonde_fpe_find(&next_##name, false);                                                       \
    }

#define SONDE_FPE_REAL(name) ((__typeof__(&(name)))sonde_fpe_find(&next_##name, true))

#endif
