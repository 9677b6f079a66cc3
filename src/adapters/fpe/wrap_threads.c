/* A new thread inherits the traps and the signal mask, and must get those that the program set. */
#include "adapters/fpe/next.h"
#include "adapters/fpe/traps.h"

#include <pthread.h>
#include <threads.h>
#include <time.h>

SONDE_FPE_NEXT(pthread_create)
SONDE_FPE_NEXT(thrd_create)
SONDE_FPE_NEXT(timer_create)

SONDE_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                                void *(*routine)(void *), void *argument)
{
    sonde_fpe_lend();
    int error = SONDE_FPE_REAL(pthread_create)(handle, attributes, routine, argument);
    sonde_fpe_take_back();
    return error;
}

SONDE_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    sonde_fpe_lend();
    int result = SONDE_FPE_REAL(thrd_create)(handle, routine, argument);
    sonde_fpe_take_back();
    return result;
}

/* For SIGEV_THREAD the C library makes threads by itself, with all signals blocked. */
SONDE_EXPORT int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    sonde_fpe_lend();
    int result = SONDE_FPE_REAL(timer_create)(clock, event, timer);
    sonde_fpe_take_back();
    return result;
}
