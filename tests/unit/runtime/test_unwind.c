/* Walks of real stacks, compared with those of the compiler's own unwinder. */
#include "runtime/arch.h"
#include "walks.h"

#include <errno.h>
#include <pthread.h>
#include <sys/time.h>
#include <unwind.h>

static struct sonde_unwinder *unwinder;
static struct sonde_stack stack;
static volatile sig_atomic_t walks, mismatches, cuts;

static struct {
    uintptr_t first;
    size_t depth;
    uintptr_t pcs[SONDE_MAX_DEPTH + 2];
} expected;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused)
{
    (void)unused;
    uintptr_t pc = _Unwind_GetIP(context);
    if (pc && (expected.depth || pc == expected.first))
        expected.pcs[expected.depth++] = pc;
    return expected.depth > SONDE_MAX_DEPTH ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool frame_is_at(struct sonde_stack_frame frame, uintptr_t pc)
{
    struct sonde_module module = {0};
    sonde_modules_find(pc, true, &module);
    return frame.module == module.id && pc - module.image.dlpi_addr - frame.address <= 1;
}

static void compare_from(uintptr_t first)
{
    expected.first = first;
    expected.depth = 0;
    _Unwind_Backtrace(note_frame, NULL);
    bool cut = expected.depth > SONDE_MAX_DEPTH;
    bool same = stack.end == (cut ? SONDE_STACK_CUT : SONDE_STACK_ROOT) &&
                stack.depth == expected.depth - cut;
    for (size_t i = 0; same && i < stack.depth; i++)
        same = frame_is_at(stack.frames[i], expected.pcs[i]);
    mismatches += !same;
    cuts += cut;
    walks++;
}

NOINLINE static void walk_and_compare(void)
{
    errno = EDOM;
    sonde_unwind_call(unwinder, THIS_CALL, UINTPTR_MAX, &stack);
    mismatches += errno != EDOM;
    compare_from((uintptr_t)__builtin_return_address(0));
}

static int set_up(void **state)
{
    (void)state;
    walks = mismatches = cuts = 0;
    sonde_modules_start();
    sonde_unwinder_destroy(unwinder);
    unwinder = sonde_unwinder_create();
    return 0;
}

static void agrees_on_random_chains(void **state)
{
    (void)state;
    sonde_unwinder_learn_stack(unwinder);
    run_chains(500, 20, LINK_KINDS, walk_and_compare);
    run_chains(40, 400, SIGNALLING, walk_and_compare);
    assert_int_equal(walks, 540);
    assert_in_range(cuts, 1, 39);
    assert_int_equal(mismatches, 0);
}

static void *chains_with_signal_stack(void *unused)
{
    static char room[1 << 20];
    stack_t before;
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, &before);
    handler_flags = SA_ONSTACK;
    run_chains(200, 12, LINK_KINDS, walk_and_compare);
    sigaltstack(&before, NULL);
    return unused;
}

static void agrees_on_unknown_stacks(void **state)
{
    (void)state;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, chains_with_signal_stack, NULL), 0);
    pthread_join(thread, NULL);
    assert_int_equal(walks, 200);
    assert_int_equal(mismatches, 0);
}

static void take_sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    sonde_unwind_signal(unwinder, context, UINTPTR_MAX, &stack);
    compare_from(sonde_arch_register(context, SONDE_REG_PC));
}

static void do_nothing(void)
{
}

static void agrees_on_samples(void **state)
{
    (void)state;
#if defined(__aarch64__) || defined(__SANITIZE_ADDRESS__)
    skip(); /* there, some code that a sample may hit has no unwind tables */
#endif
    walk_and_compare(); /* the reference must not set itself up in a handler */
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO},
              NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (walks < 100)
        run_chains(100, 20, SIGNALLING, do_nothing);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    assert_int_equal(mismatches, 0);
}

static uintptr_t limit = UINTPTR_MAX;

NOINLINE static void walk(void)
{
    sonde_unwind_call(unwinder, THIS_CALL, limit, &stack);
}

NOINLINE static void call_walk(void)
{
    walk();
    hold(NULL);
}

NOINLINE static void anchor(void)
{
    limit = (uintptr_t)__builtin_dwarf_cfa();
    call_walk();
    limit = UINTPTR_MAX;
}

static void stops_at_the_limit(void **state)
{
    (void)state;
    anchor();
    assert_int_equal(stack.end, SONDE_STACK_ANCHOR);
    assert_int_equal(stack.depth, 2);
    assert_true(stack.repeatable);
}

static void a_context_has_a_root(void **state)
{
    (void)state;
    static char room[1 << 17];
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = room, .ss_size = sizeof room};
    there.uc_link = &here;
    makecontext(&there, call_walk, 0);
    swapcontext(&here, &there);
    assert_int_equal(stack.end, SONDE_STACK_ROOT);
    assert_int_equal(stack.depth, 2);
}

static void works_with_an_old_loader(void **state)
{
    sonde_modules_start_without_lookup();
    agrees_on_random_chains(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(agrees_on_random_chains, set_up),
        cmocka_unit_test_setup(agrees_on_unknown_stacks, set_up),
        cmocka_unit_test_setup(agrees_on_samples, set_up),
        cmocka_unit_test_setup(stops_at_the_limit, set_up),
        cmocka_unit_test_setup(a_context_has_a_root, set_up),
        cmocka_unit_test_setup(works_with_an_old_loader, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
