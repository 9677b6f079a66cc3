#include "adapters/fpe/next.h"

#include "runtime/load.h"
#include "runtime/local.h"

#include <dlfcn.h>

void *sonde_fpe_find(struct sonde_fpe_next *next, bool anywhere)
{
    void *real = __atomic_load_n(&next->function, __ATOMIC_RELAXED);
    if (real)
        return real;
    enum sonde_guard guard = sonde_guard_enter();
    real = dlsym(RTLD_NEXT, next->name);
    if (!real)
        dlerror();
    if (!real && anywhere)
        real = sonde_find_definition(next->name, 0);
    sonde_guard_set(guard);
    __atomic_store_n(&next->function, real, __ATOMIC_RELAXED);
    return real;
}
