/* Whatever the cache answers must be what a plain walk of the same stack gives. */
#include "runtime/arch.h"
#include "runtime/path_cache.h"
#include "walks.h"

static struct sonde_unwinder *unwinder;
static struct sonde_path_cache cache;
static size_t hits, wrong;

NOINLINE static void look_up(void)
{
    static struct sonde_stack stack;
    struct sonde_frame from = THIS_CALL;
    sonde_unwind_call(unwinder, from, UINTPTR_MAX, &stack);
    uint64_t hash = stack.end;
    for (size_t i = 0; i < stack.depth; i++)
        hash =
            sonde_hash_add(sonde_hash_add(hash, stack.frames[i].module), stack.frames[i].address);
    void *path = (void *)(hash | 1);

    struct sonde_path_key key = {.return_address = from.record[1], .sp = from.sp};
    void *recent = sonde_path_cache_peek(&cache, key);
    void *found = sonde_path_cache_find(&cache, key);
    hits += found != NULL;
    wrong += (recent && recent != path) || (found && found != path);
    if (!found) {
        sonde_path_cache_add(&cache, key, &stack, path);
        wrong += sonde_path_cache_find(&cache, key) != path;
    }
    if (sonde_random_below(&chain.random, 5000) == 0)
        sonde_path_cache_flush(&cache);
}

static void check_chains(size_t max_length, enum link kinds, size_t least_hits)
{
    hits = wrong = 0;
    run_chains(20000, max_length, kinds, look_up);
    assert_int_equal(wrong, 0);
    assert_in_range(hits, least_hits, 20000);
}

static void tells_apart_callers_that_share_a_key(void **state)
{
    (void)state;
    check_chains(6, LARGE, 15000);
}

static void follows_frames_of_varying_size(void **state)
{
    (void)state;
    check_chains(4, SORTING, 5000);
}

static void stays_right_when_it_overflows(void **state)
{
    (void)state;
    check_chains(30, LINK_KINDS, 500);
}

NOINLINE static void walk_to_root(struct sonde_stack *stack)
{
    sonde_unwind_call(unwinder, THIS_CALL, UINTPTR_MAX, stack);
    hold(stack);
}

static void checks_nothing_beyond_the_return_from_main(void **state)
{
    (void)state;
    static struct sonde_stack stack;
    walk_to_root(&stack);
    assert_int_equal(stack.end, SONDE_STACK_ROOT);
    for (size_t i = 0; i < stack.witness_count; i++) {
        bool leads_to_libc = sonde_modules_is_libc_code(sonde_arch_strip(stack.witnesses[i].value));
        assert_int_equal(leads_to_libc, i == stack.witness_count - 1);
    }
}

int main(void)
{
    sonde_modules_start();
    unwinder = sonde_unwinder_create();
    sonde_unwinder_learn_stack(unwinder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_apart_callers_that_share_a_key),
        cmocka_unit_test(follows_frames_of_varying_size),
        cmocka_unit_test(stays_right_when_it_overflows),
        cmocka_unit_test(checks_nothing_beyond_the_return_from_main),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
