/* For tests that walk stacks: random call chains, and a store that keeps modules in an array. */
#ifndef SONDE_TESTS_WALKS_H
#define SONDE_TESTS_WALKS_H

#include "runtime/store.h"
#include "runtime/unwind/modules.h"
#include "runtime/unwind/unwind.h"
#include "support/random.h"
#include "support/unit.h"

#include <alloca.h>
#include <limits.h>
#include <signal.h>

#define NOINLINE __attribute__((noinline))

static _Alignas(8) char stored[64][sizeof(struct sonde_rec_module) + PATH_MAX];
static uint32_t stored_count;

void *sonde_store_begin(enum sonde_rec_type type, size_t size, uint32_t *id)
{
    if (type != SONDE_REC_MODULE || size > sizeof *stored || stored_count == SONDE_COUNT_OF(stored))
        abort();
    *id = ++stored_count;
    return stored[*id - 1];
}

void sonde_store_commit(void)
{
}

/* Use it in the function that plays the wrapper. */
#define THIS_CALL                                                                                  \
    ((struct sonde_frame){__builtin_frame_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* After a call, this keeps it from becoming a jump, and keeps `memory` on the stack. */
SONDE_HOT void hold(const void *memory)
{
    __asm__ volatile("" : : "r"(memory) : "memory");
}

enum link {
    PLAIN,
    TWIN,
    LARGE,
    ALLOCA,
    REALIGNED,
    SORTING,
    SIGNALLING,
    LINK_KINDS
};

struct chain {
    struct sonde_random random;
    size_t length;
    enum link kinds; /* only those before this one are used */
    void (*leaf)(void);
};

static _Thread_local struct chain chain;

/* SA_ONSTACK is not the default, because a sanitizer's signal stack is too small for a chain. */
static _Thread_local int handler_flags;

static inline void descend(void);

NOINLINE static void plain_link(void)
{
    descend();
    hold(NULL);
}

/* Its frame is as large as the plain one, so what follows has the same stack pointer. */
NOINLINE static void twin_link(void)
{
    descend();
    hold(&stored_count);
}

NOINLINE static void large_link(void)
{
    char room[5000] = "";
    descend();
    hold(room);
}

/* GCC's sanitizer leaves its marks around these areas behind, and trips over them later. */
__attribute__((noinline, no_sanitize_address)) static void alloca_link(void)
{
    void *room = alloca(16 + 16 * sonde_random_below(&chain.random, 4));
    descend();
    hold(room);
}

/* GCC describes a frame that is both realigned and of varying size by expressions. */
__attribute__((noinline, no_sanitize_address)) static void realigned_link(void)
{
    _Alignas(64) char aligned[64] = "";
    void *room = alloca(16 + 16 * sonde_random_below(&chain.random, 4));
    descend();
    hold(aligned);
    hold(room);
}

/* Descends only once, since a sanitizer's qsort compares the same pair again. */
static int compare_by_descending(const void *left, const void *right)
{
    bool *pending = *(bool *const *)left;
    if (*pending)
        descend();
    *pending = false;
    hold(right);
    return 0;
}

NOINLINE static void sorting_link(void)
{
    bool pending = true;
    bool *pair[] = {&pending, &pending};
    qsort(pair, 2, sizeof *pair, compare_by_descending);
}

static void descend_in_handler(int number)
{
    (void)number;
    descend();
    hold(NULL);
}

NOINLINE static void signalling_link(void)
{
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = descend_in_handler,
                                  .sa_flags = SA_NODEFER | handler_flags},
              NULL);
    raise(SIGUSR1);
    hold(NULL);
}

static inline void descend(void)
{
    static void (*const links[])(void) = {plain_link,     twin_link,    large_link,     alloca_link,
                                          realigned_link, sorting_link, signalling_link};
    if (chain.length == 0) {
        chain.leaf();
    } else {
        chain.length--;
        links[sonde_random_below(&chain.random, chain.kinds)]();
        chain.length++;
    }
}

/* Calls `leaf` at the end of each of `count` chains. */
static inline void run_chains(size_t count, size_t max_length, enum link kinds, void (*leaf)(void))
{
    chain = (struct chain){sonde_random_seeded(count), 0, kinds, leaf};
    for (size_t i = 0; i < count; i++) {
        chain.length = sonde_random_below(&chain.random, max_length + 1);
        descend();
    }
}

#endif
