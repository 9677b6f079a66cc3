#include "adapters/sampling/stack.h"

#include "adapters/sampling/action.h"
#include "adapters/sampling/sampler.h"
#include "base/lock.h"
#include "base/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    GUARD_SIZE = 64 * 1024, /* a whole number of pages of any size */
    /* Generous, as the program's SA_ONSTACK handlers land here where it has no signal stack. */
    STACK_SIZE = 512 * 1024,
    /* Room for the kernel's frame. It sees to that itself for the large registers of AMX. */
    SMALLEST_USABLE = 6 * 1024,
};

struct stack {
    char guard[GUARD_SIZE];
    char bytes[STACK_SIZE];
    struct stack *next_spare;
    sonde_stack_function *function;
    const siginfo_t *info;
    const void *context;
    ucontext_t caller, callee;
};

static struct spares {
    struct sonde_lock lock;
    struct stack *first;
} spares;

static _Thread_local struct stack *own;

static int real_sigaltstack(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

static stack_t own_bounds(void)
{
    return (stack_t){.ss_sp = own->bytes, .ss_size = sizeof own->bytes};
}

static void enable(void)
{
    stack_t bounds = own_bounds();
    real_sigaltstack(&bounds, NULL);
}

/* False if a handler is running on it. */
static bool disable(void)
{
    stack_t now;
    return real_sigaltstack(NULL, &now) == 0 &&
           (now.ss_sp != own->bytes ||
            real_sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static struct stack *take_stack(void)
{
    sonde_lock(&spares.lock);
    struct stack *stack = spares.first;
    if (stack)
        spares.first = stack->next_spare;
    sonde_unlock(&spares.lock);
    if (!stack && (stack = sonde_pages_alloc(sizeof *stack)))
        syscall(SYS_mprotect, stack->guard, sizeof stack->guard, (long)PROT_NONE);
    return stack;
}

bool sonde_stack_install(void)
{
    stack_t programs;
    if (real_sigaltstack(NULL, &programs) != 0)
        return false;
    bool has_none = programs.ss_flags & SS_DISABLE;
    if (has_none || programs.ss_size >= SMALLEST_USABLE)
        own = take_stack();
    if (own && has_none)
        enable();
    return own;
}

void sonde_stack_remove(void)
{
    if (own && disable()) {
        sonde_lock(&spares.lock);
        own->next_spare = spares.first;
        spares.first = own;
        sonde_unlock(&spares.lock);
    }
    own = NULL;
}

void sonde_stack_forget(void)
{
    spares = (struct spares){0};
    sonde_stack_remove();
}

static void call_function(void)
{
    own->function(own->info, own->context);
}

void sonde_stack_run(sonde_stack_function *function, const siginfo_t *info, const void *context)
{
    stack_t bounds = own_bounds();
    if (sonde_stack_holds(&bounds, (uintptr_t)__builtin_frame_address(0))) {
        function(info, context);
        return;
    }
    own->function = function;
    own->info = info;
    own->context = context;
    getcontext(&own->callee);
    own->callee.uc_stack = own_bounds();
    own->callee.uc_link = &own->caller;
    makecontext(&own->callee, call_function, 0);
    swapcontext(&own->caller, &own->callee);
}

SONDE_EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    if (!own || !sonde_action_is_claimed())
        return real_sigaltstack(stack, old);
    bool disables = stack && stack->ss_flags & SS_DISABLE;
    if (stack && !disables && stack->ss_size < SMALLEST_USABLE)
        sonde_sampler_give_up_thread();
    if (real_sigaltstack(stack, old) != 0)
        return -1;
    if (old && old->ss_sp == own->bytes)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    if (disables)
        enable();
    return 0;
}
