/* libsonde-fpe.so: the calls that would turn the traps off, or make one fatal. */
#include "adapters/fpe/traps.h"
#include "adapters/fpe/unit.h"
#include "runtime/load.h"
#include "runtime/local.h"

#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>
#include <time.h>

static struct next {
    const char *name;
    void *function;
} next_pthread_sigmask = {"pthread_sigmask", NULL}, next_pthread_create = {"pthread_create", NULL},
  next_thrd_create = {"thrd_create", NULL}, next_timer_create = {"timer_create", NULL},
  next_setcontext = {"setcontext", NULL}, next_swapcontext = {"swapcontext", NULL};

static void *find(struct next *next, bool anywhere)
{
    void *real = __atomic_load_n(&next->function, __ATOMIC_RELAXED);
    if (real)
        return real;
    enum sonde_guard guard = sonde_guard_enter();
    real = dlsym(RTLD_NEXT, next->name);
    if (!real)
        dlerror();
    if (!real && anywhere) /* libm may be in a local scope */
        real = sonde_find_definition(next->name, 0);
    sonde_guard_set(guard);
    __atomic_store_n(&next->function, real, __ATOMIC_RELAXED);
    return real;
}

#define REAL(name) ((__typeof__(&(name)))find(&next_##name, true))

/* Keeps `number` from being blocked. Where the kernel does block it a handler is running, whose
 * return will unblock it. */
static void pretend(int how, sigset_t *set, int number, volatile bool *held)
{
    bool named = sigismember(set, number);
    if (named && how != SIG_UNBLOCK) {
        sigset_t blocked;
        sonde_fpe_real_mask(SIG_BLOCK, NULL, &blocked);
        if (!sigismember(&blocked, number)) {
            *held = true;
            sigdelset(set, number);
        }
    } else if (named || how == SIG_SETMASK) {
        *held = false;
    }
}

/* libsonde.so passes on both this and sigprocmask to here. */
SONDE_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sonde_fpe_thread.reached_wrapper = true;
    struct sonde_fpe_thread before = sonde_fpe_thread;
    sigset_t allowed;
    if (before.is_watched && !before.is_lent && set &&
        (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK)) {
        allowed = *set;
        set = &allowed;
        pretend(how, &allowed, SIGFPE, &sonde_fpe_thread.holds_fpe);
        pretend(how, &allowed, SIGTRAP, &sonde_fpe_thread.holds_trap);
    }
    int error = REAL(pthread_sigmask)(how, set, old);
    if (!error && old && before.holds_fpe)
        sigaddset(old, SIGFPE);
    if (!error && old && before.holds_trap)
        sigaddset(old, SIGTRAP);
    return error;
}

/* The context to switch to in place of `context`, which may block the signals. The copy is not on
 * the stack, since the C library still reads it after it has left that. */
static const ucontext_t *without_blocking(const ucontext_t *context)
{
    static _Thread_local ucontext_t copy __attribute__((tls_model("initial-exec")));
    bool blocks_fpe = sigismember(&context->uc_sigmask, SIGFPE);
    bool blocks_trap = sigismember(&context->uc_sigmask, SIGTRAP);
    if (!sonde_fpe_thread.is_watched || sonde_local.guard == SONDE_GUARD_BUSY ||
        !(blocks_fpe || blocks_trap))
        return context;
    sonde_fpe_thread.holds_fpe = blocks_fpe;
    sonde_fpe_thread.holds_trap = blocks_trap;
    copy = *context;
    sigdelset(&copy.uc_sigmask, SIGFPE);
    sigdelset(&copy.uc_sigmask, SIGTRAP);
    return &copy;
}

SONDE_EXPORT int setcontext(const ucontext_t *context)
{
    return REAL(setcontext)(without_blocking(context));
}

/* Not inline, since a context may go on in another thread. */
static __attribute__((noinline)) void resume(struct sonde_fpe_thread before)
{
    sonde_fpe_thread.holds_fpe = before.holds_fpe;
    sonde_fpe_thread.holds_trap = before.holds_trap;
}

SONDE_EXPORT int swapcontext(ucontext_t *restrict left, const ucontext_t *restrict context)
{
    struct sonde_fpe_thread before = sonde_fpe_thread;
    int result = REAL(swapcontext)(left, without_blocking(context));
    resume(before);
    return result;
}

SONDE_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                                void *(*routine)(void *), void *argument)
{
    sonde_fpe_lend();
    int error = REAL(pthread_create)(handle, attributes, routine, argument);
    sonde_fpe_take_back();
    return error;
}

SONDE_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    sonde_fpe_lend();
    int result = REAL(thrd_create)(handle, routine, argument);
    sonde_fpe_take_back();
    return result;
}

/* For SIGEV_THREAD the C library makes threads by itself, with all signals blocked. */
SONDE_EXPORT int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    sonde_fpe_lend();
    int result = REAL(timer_create)(clock, event, timer);
    sonde_fpe_take_back();
    return result;
}

/* Each of these takes an integer or a pointer, and may write the masks. */
static int change_environment(struct next *next, uintptr_t argument)
{
    unsigned armed = sonde_fpe_armed(sonde_fpe_live());
    unsigned unarmed = sonde_fpe_unarmed(sonde_fpe_live());
    int result = ((int (*)(uintptr_t))find(next, true))(argument);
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
    static struct next next_##name = {#name, NULL};                                                \
    SONDE_EXPORT int name(type argument)                                                           \
    {                                                                                              \
        return change_environment(&next_##name, (uintptr_t)argument);                              \
    }

WRAP(fesetenv, const fenv_t *)
WRAP(feupdateenv, const fenv_t *)
WRAP(feholdexcept, fenv_t *)
WRAP(fesetmode, const femode_t *)
WRAP(fedisableexcept, int)

/* Done early, since a search takes the loader's lock and clears what dlerror has to tell. */
__attribute__((constructor)) static void find_early(void)
{
    struct next *all[] = {&next_pthread_sigmask, &next_pthread_create, &next_thrd_create,
                          &next_timer_create,    &next_fesetenv,       &next_feupdateenv,
                          &next_feholdexcept,    &next_fesetmode,      &next_fedisableexcept,
                          &next_setcontext,      &next_swapcontext};
    for (size_t i = 0; i < SONDE_COUNT_OF(all); i++)
        find(all[i], false);
}
