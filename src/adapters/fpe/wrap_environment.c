/* The functions of fenv.h that would turn the traps off. */
#include "adapters/fpe/next.h"
#include "adapters/fpe/traps.h"
#include "adapters/fpe/unit.h"

/* Each of these takes an integer or a pointer, and may write the masks. */
static int change_environment(struct sonde_fpe_next *next, uintptr_t argument)
{
    unsigned armed = sonde_fpe_armed(sonde_fpe_live());
    unsigned unarmed = sonde_fpe_unarmed(sonde_fpe_live());
    int result = ((int (*)(uintptr_t))sonde_fpe_find(next, true))(argument);
    struct sonde_fpe_unit unit = sonde_fpe_live();
    if (sonde_fpe_armed(unit) == armed && sonde_fpe_unarmed(unit) == unarmed)
        return result;
    if (sonde_fpe_thread.is_watched)
        sonde_fpe_arm();
    else /* the environment may have been saved by a thread that is */
        sonde_fpe_set_live(sonde_fpe_arming(unit, 0));
    return result;
}

#define WRAP(name, type)                                                                           \
    SONDE_FPE_NEXT(name)                                                                           \
    SONDE_EXPORT int name(type argument)                                                           \
    {                                                                                              \
        return change_environment(&next_##name, (uintptr_t)argument);                              \
    }

WRAP(fesetenv, const fenv_t *)
WRAP(feupdateenv, const fenv_t *)
WRAP(feholdexcept, fenv_t *)
WRAP(fesetmode, const femode_t *)
WRAP(fedisableexcept, int)
