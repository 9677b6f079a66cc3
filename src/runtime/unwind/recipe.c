#include "runtime/unwind/recipe.h"

#include "base/hash.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/modules.h"

#include <string.h>
#include <sys/auxv.h>

bool sonde_recipes_revise(struct sonde_recipes *recipes)
{
    uint64_t epoch = sonde_modules_epoch();
    if (epoch != recipes->epoch && recipes->epoch) {
        for (size_t set = 0; set < SONDE_RECIPE_SETS; set++) {
            for (size_t way = 0; way < SONDE_RECIPE_WAYS; way++)
                recipes->slots[set][way].recipe.key = 0;
        }
    }
    recipes->epoch = epoch;
    return epoch != 0;
}

/* Packs the rules that change something at the front of the row. */
static void adopt_row(struct sonde_recipe *recipe, struct sonde_cfa_row *row, uint8_t return_column)
{
    uint8_t return_rule = row->registers[return_column].kind;
    if (return_rule == SONDE_RULE_UNDEFINED)
        recipe->kind = SONDE_RECIPE_ROOT;
    recipe->saves_return = return_rule != SONDE_RULE_SAME;
    recipe->return_column = return_column;
    recipe->cfa = row->cfa;
    recipe->only_offsets = true;
    recipe->rule_count = 0;
    for (size_t i = 0; i < SONDE_REG_COUNT; i++) {
        struct sonde_rule rule = row->registers[i];
        if (rule.kind == SONDE_RULE_SAME)
            continue;
        recipe->only_offsets &= rule.kind == SONDE_RULE_AT_OFFSET;
        row->registers[recipe->rule_count++] = rule;
    }
}

static void consult_tables(struct sonde_recipe *recipe, const struct dl_phdr_info *image,
                           uintptr_t address, struct sonde_cfa_rows *rows)
{
    struct sonde_fde fde;
    if (!sonde_fde_find(image, address, &fde)) {
        /* The loader's entry point, which runs the libraries' constructors, has no description. */
        if (image->dlpi_addr && image->dlpi_addr == getauxval(AT_BASE))
            recipe->kind = SONDE_RECIPE_ROOT;
    } else if (sonde_cfa_run(&fde, address, rows)) {
        recipe->kind = fde.signal_frame ? SONDE_RECIPE_SIGNAL : SONDE_RECIPE_CALLED;
        recipe->expressions = fde.program.at;
        adopt_row(recipe, &rows->current, (uint8_t)fde.return_column);
    }
}

static void recognise_trampoline(struct sonde_recipe *recipe, uintptr_t pc,
                                 struct sonde_cfa_row *row)
{
    struct sonde_cursor code = {.at = pc, .left = sizeof(uint64_t)};
    int32_t offset;
    if (!sonde_memory_probe(code.at, code.left) ||
        !sonde_arch_bare_trampoline(sonde_cursor_unsigned(&code, code.left), &offset))
        return;
    row->cfa =
        (struct sonde_rule){.kind = SONDE_RULE_IS_OFFSET, .reg = SONDE_REG_SP, .value = offset};
    for (int reg = 0; reg < SONDE_REG_COUNT; reg++)
        row->registers[reg] = (struct sonde_rule){.kind = SONDE_RULE_AT_OFFSET,
                                                  .reg = (uint8_t)reg,
                                                  .value = reg * (int32_t)sizeof(uintptr_t)};
    recipe->kind = SONDE_RECIPE_SIGNAL;
    adopt_row(recipe, row, SONDE_REG_PC);
}

static void work_out(struct sonde_recipes *recipes, uintptr_t pc, bool interrupted, bool in_handler)
{
    struct sonde_recipe *recipe = &recipes->newest;
    *recipe = (struct sonde_recipe){.rules = recipes->rows.current.registers};
    /* A call may be its function's last instruction, so look one byte before where it returns. */
    bool starts_context = sonde_modules_is_context_start(pc);
    uintptr_t address = interrupted || starts_context ? pc : pc - 1;

    struct sonde_module module = {0};
    recipe->in_module = sonde_modules_find(address, in_handler, &module);
    if (starts_context)
        recipe->kind = SONDE_RECIPE_ROOT;
    else if (recipe->in_module)
        consult_tables(recipe, &module.image, address, &recipes->rows);
    if (recipe->kind == SONDE_RECIPE_NONE || recipe->kind == SONDE_RECIPE_SIGNAL)
        recognise_trampoline(recipe, pc, &recipes->rows.current);
    if (recipe->kind == SONDE_RECIPE_SIGNAL)
        address = pc; /* no call precedes a trampoline */
    recipe->own = module.own;
    recipe->frame.module = module.id;
    recipe->frame.address = module.id ? address - module.image.dlpi_addr : address;
}

static void keep(struct sonde_recipes *recipes, struct sonde_recipe_slot *set, uint64_t key)
{
    size_t way = 0;
    while (way < SONDE_RECIPE_WAYS && set[way].recipe.key)
        way++;
    if (way == SONDE_RECIPE_WAYS)
        way = recipes->evictions++ % SONDE_RECIPE_WAYS;
    struct sonde_recipe_slot *slot = &set[way];
    slot->recipe = recipes->newest;
    memcpy(slot->rules, slot->recipe.rules, slot->recipe.rule_count * sizeof *slot->rules);
    slot->recipe.rules = slot->rules;
    slot->recipe.key = key;
}

/* Not inlined, so that a hit pays nothing for this function's frame. */
__attribute__((noinline)) static const struct sonde_recipe *
learn(struct sonde_recipes *recipes, struct sonde_recipe_slot *set, uint64_t key, bool in_handler)
{
    work_out(recipes, key >> 1, key & 1, in_handler);
    /* Where there is no module now, a dlopen may put one without notice. */
    if (recipes->epoch && recipes->newest.in_module &&
        recipes->newest.rule_count <= SONDE_REG_USUALLY_SAVED)
        keep(recipes, set, key);
    return &recipes->newest;
}

const struct sonde_recipe *sonde_recipes_get(struct sonde_recipes *recipes, uintptr_t pc,
                                             bool interrupted, bool in_handler)
{
    uint64_t key = pc << 1 | interrupted;
    struct sonde_recipe_slot *set =
        recipes->slots[(sonde_hash_spread(key) >> 32) * SONDE_RECIPE_SETS >> 32];
    for (size_t way = 0; way < SONDE_RECIPE_WAYS; way++) {
        if (set[way].recipe.key == key)
            return &set[way].recipe;
    }
    return learn(recipes, set, key, in_handler);
}
