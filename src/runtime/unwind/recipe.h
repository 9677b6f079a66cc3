/* All that a walk needs to know about one code address, and a thread's cache of it. */
#ifndef SONDE_RUNTIME_UNWIND_RECIPE_H
#define SONDE_RUNTIME_UNWIND_RECIPE_H

#include "runtime/unwind/cfa.h"
#include "runtime/unwind/unwind.h"

enum sonde_recipe_kind {
    SONDE_RECIPE_NONE, /* there is no unwind information */
    SONDE_RECIPE_CALLED,
    SONDE_RECIPE_SIGNAL, /* a trampoline: the next frame was interrupted */
    SONDE_RECIPE_ROOT,
};

struct sonde_recipe {
    uint64_t key;
    struct sonde_stack_frame frame;
    uintptr_t expressions; /* what the rules' expressions are relative to */
    uint8_t kind;          /* enum sonde_recipe_kind */
    bool in_module;
    bool own;
    bool saves_return;
    bool only_offsets; /* every rule is SONDE_RULE_AT_OFFSET */
    uint8_t return_column;
    uint8_t rule_count;
    struct sonde_rule cfa;
    const struct sonde_rule *rules; /* for the registers that the frame has changed */
};

struct sonde_recipe_slot {
    struct sonde_recipe recipe;
    struct sonde_rule rules[SONDE_REG_USUALLY_SAVED];
};

enum {
    SONDE_RECIPE_WAYS = 4,
    SONDE_RECIPE_SETS = (size_t)44 * 1024 / sizeof(struct sonde_recipe_slot[SONDE_RECIPE_WAYS])
};

/* Zeroed, it is empty. */
struct sonde_recipes {
    uint64_t epoch;
    unsigned evictions;
    struct sonde_recipe newest; /* its rules are in `rows` */
    struct sonde_cfa_rows rows;
    struct sonde_recipe_slot slots[SONDE_RECIPE_SETS][SONDE_RECIPE_WAYS];
};

/* Call before each walk: drops what a dlclose has put in doubt. Returns false during one. */
bool sonde_recipes_revise(struct sonde_recipes *recipes);

/* `pc` is positive as a signed number, and a return address unless `interrupted`. The result lasts
 * until the next call. */
const struct sonde_recipe *sonde_recipes_get(struct sonde_recipes *recipes, uintptr_t pc,
                                             bool interrupted, bool in_handler);

#endif
