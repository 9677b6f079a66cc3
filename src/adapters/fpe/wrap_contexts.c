/* Each context has a signal mask of its own, which a switch to it installs. */
#include "adapters/fpe/next.h"
#include "adapters/fpe/traps.h"
#include "runtime/local.h"

#include <stdarg.h>
#include <ucontext.h>

SONDE_FPE_NEXT(setcontext)
SONDE_FPE_NEXT(swapcontext)
SONDE_FPE_NEXT(makecontext)

enum {
    RELAYED_ARGUMENTS = 8,
    REGISTER_ARGUMENTS = 3, /* of makecontext's variable ones */
    MOST_ARGUMENTS = 127    /* that C promises a call */
};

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
    return SONDE_FPE_REAL(setcontext)(without_blocking(context));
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
    int result = SONDE_FPE_REAL(swapcontext)(left, without_blocking(context));
    resume(before);
    return result;
}

typedef void context_function(long, long, long, long, long, long, long, long);

/* The C library would go on to `link` without passing through the wrapper. */
static void relay(context_function *function, const ucontext_t *link, long a, long b, long c,
                  long d, long e, long f, long g, long h)
{
    function(a, b, c, d, e, f, g, h);
    setcontext(link);
}

/* A struct lies on the stack just as that many arguments would. */
static __attribute__((noinline)) void make_with_many(ucontext_t *context, void (*function)(void),
                                                     int count, va_list list)
{
    long first[REGISTER_ARGUMENTS];
    struct {
        long words[MOST_ARGUMENTS];
    } rest = {{0}};
    count = count < MOST_ARGUMENTS ? count : MOST_ARGUMENTS;
    for (int i = 0; i < REGISTER_ARGUMENTS; i++)
        first[i] = va_arg(list, long);
    for (int i = REGISTER_ARGUMENTS; i < count; i++)
        rest.words[i - REGISTER_ARGUMENTS] = va_arg(list, long);
    SONDE_FPE_REAL(makecontext)(context, function, count, first[0], first[1], first[2], rest);
}

static void make_with_few(ucontext_t *context, void (*function)(void), int count, va_list list)
{
    long a[RELAYED_ARGUMENTS] = {0};
    for (int i = 0; i < count; i++)
        a[i] = va_arg(list, long);
    __typeof__(&makecontext) real = SONDE_FPE_REAL(makecontext);
    if (context->uc_link && sonde_fpe_thread.is_watched && sonde_local.guard != SONDE_GUARD_BUSY)
        real(context, (void (*)(void))relay, 2 + RELAYED_ARGUMENTS, function, context->uc_link,
             a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    else
        real(context, function, count, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
}

/* On x86-64 the C library takes each argument as a whole word. */
SONDE_EXPORT void makecontext(ucontext_t *context, void (*function)(void), int count, ...)
{
    va_list list;
    va_start(list, count);
    (count <= RELAYED_ARGUMENTS ? make_with_few : make_with_many)(context, function, count, list);
    va_end(list);
}
