#include "runtime/unwind/unwind.h"

#include "base/pages.h"
#include "runtime/unwind/expression.h"
#include "runtime/unwind/modules.h"
#include "runtime/unwind/recipe.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

enum {
    MAX_STEPS = 4 * SONDE_MAX_DEPTH, /* sonde's own frames are steps, but add no depth */
    MAX_GUESSED_FRAME_SIZE = 1 << 20,
    MAX_START_FRAMES = 2, /* between the root and main */
};

struct sonde_unwinder {
    struct sonde_registers registers;
    struct sonde_register recovered[SONDE_REG_COUNT];
    struct sonde_recipes recipes;
};

static_assert(sizeof(struct sonde_unwinder) <= (size_t)48 * 1024, "every thread has one");

struct walk {
    struct sonde_unwinder *unwinder;
    uintptr_t pc, sp;
    bool in_handler;
    bool interrupted; /* `pc` is the instruction itself, not a return address */
    bool guessed;     /* a frame pointer has been followed */
    size_t trusted;   /* the frames beyond these are guesses that have not yet led to known code */
};

struct sonde_unwinder *sonde_unwinder_create(void)
{
    return sonde_pages_alloc(sizeof(struct sonde_unwinder));
}

void sonde_unwinder_destroy(struct sonde_unwinder *unwinder)
{
    sonde_pages_free(unwinder, sizeof *unwinder);
}

void sonde_unwinder_learn_stack(struct sonde_unwinder *unwinder)
{
    int saved_errno = errno;
    sonde_memory_learn_stack(&unwinder->registers.memory);
    errno = saved_errno;
}

static bool evaluate(struct sonde_registers *registers, const struct sonde_recipe *recipe,
                     struct sonde_rule rule, const uintptr_t *cfa, uintptr_t *result)
{
    struct sonde_cursor code = {.at = recipe->expressions + (uintptr_t)rule.value,
                                .left = rule.expression_size};
    return sonde_expression_evaluate(code, registers, cfa, result);
}

static bool find_cfa(struct sonde_registers *registers, const struct sonde_recipe *recipe,
                     uintptr_t *cfa)
{
    if (recipe->cfa.kind == SONDE_RULE_IS_EXPRESSION)
        return evaluate(registers, recipe, recipe->cfa, NULL, cfa);
    if (!sonde_registers_get(registers, recipe->cfa.reg, cfa))
        return false;
    *cfa += (uintptr_t)recipe->cfa.value;
    return true;
}

static struct sonde_register saved_at(uintptr_t address)
{
    return (struct sonde_register){SONDE_REGISTER_SAVED, address};
}

static struct sonde_register recover(struct sonde_registers *registers,
                                     const struct sonde_recipe *recipe, struct sonde_rule rule,
                                     uintptr_t cfa)
{
    uintptr_t word = cfa + (uintptr_t)rule.value;
    bool computed = rule.kind == SONDE_RULE_AT_EXPRESSION || rule.kind == SONDE_RULE_IS_EXPRESSION;
    if (computed && !evaluate(registers, recipe, rule, &cfa, &word))
        return (struct sonde_register){0};
    if (rule.kind == SONDE_RULE_AT_OFFSET || rule.kind == SONDE_RULE_AT_EXPRESSION)
        return saved_at(word);
    if (rule.kind == SONDE_RULE_IS_OFFSET || rule.kind == SONDE_RULE_IS_EXPRESSION)
        return (struct sonde_register){SONDE_REGISTER_KNOWN, word};
    if (rule.kind == SONDE_RULE_IN_REGISTER && (uint32_t)rule.value < SONDE_REG_COUNT)
        return registers->all[rule.value];
    return (struct sonde_register){0};
}

static void apply_rules(struct sonde_unwinder *unwinder, const struct sonde_recipe *recipe,
                        uintptr_t cfa)
{
    struct sonde_registers *registers = &unwinder->registers;
    const struct sonde_rule *rules = recipe->rules;
    size_t count = recipe->rule_count;
    if (SONDE_LIKELY(recipe->only_offsets)) {
        sonde_registers_set(registers, SONDE_REG_SP, cfa);
        for (size_t i = 0; i < count; i++)
            registers->all[rules[i].reg] = saved_at(cfa + (uintptr_t)rules[i].value);
        return;
    }
    /* These rules may refer to registers, which must keep their values until all have run. */
    for (size_t i = 0; i < count; i++)
        unwinder->recovered[i] = recover(registers, recipe, rules[i], cfa);
    sonde_registers_set(registers, SONDE_REG_SP, cfa);
    for (size_t i = 0; i < count; i++)
        registers->all[rules[i].reg] = unwinder->recovered[i];
}

static bool step_by_recipe(struct walk *walk, const struct sonde_recipe *recipe)
{
    struct sonde_registers *registers = &walk->unwinder->registers;
    uintptr_t cfa, sp;
    /* Only an interrupted function can still have its return address where the call put it. */
    if ((!recipe->saves_return && !walk->interrupted) || !find_cfa(registers, recipe, &cfa))
        return false;
    apply_rules(walk->unwinder, recipe, cfa);
    if (!sonde_registers_get(registers, SONDE_REG_SP, &sp))
        return false;
    /* A handler may have a stack of its own, and an interrupted function may have no frame.
     * Nor has the trampoline of a wrapped call. */
    bool signal = recipe->kind == SONDE_RECIPE_SIGNAL;
    if (!signal && (sp < walk->sp || (sp == walk->sp && !walk->interrupted && !recipe->own)))
        return false;
    walk->sp = sp;
    walk->interrupted = signal;
    return sonde_registers_get(registers, recipe->return_column, &walk->pc);
}

static void forget_registers(struct sonde_registers *registers, uintptr_t frame_record)
{
    memset(registers->all, 0, sizeof registers->all);
    registers->all[SONDE_REG_FP] = saved_at(frame_record);
}

static bool step_by_frame_pointer(struct walk *walk)
{
    struct sonde_registers *registers = &walk->unwinder->registers;
    uintptr_t record;
    if (!sonde_registers_get(registers, SONDE_REG_FP, &record) || record < walk->sp ||
        record - walk->sp > MAX_GUESSED_FRAME_SIZE)
        return false;
    walk->guessed = true;
    walk->interrupted = false;
    walk->sp = record + 2 * sizeof record;
    forget_registers(registers, record);
    sonde_registers_set(registers, SONDE_REG_SP, walk->sp);
    return sonde_registers_load(registers, record + sizeof record, &walk->pc);
}

static bool step(struct walk *walk, const struct sonde_recipe *recipe)
{
    /* Where a frame record does not tell the stack pointer, recipes are of no use after a guess. */
    if (walk->guessed && !sonde_arch_record_tops_frame())
        return recipe->kind != SONDE_RECIPE_SIGNAL && step_by_frame_pointer(walk);
    return recipe->kind == SONDE_RECIPE_NONE ? step_by_frame_pointer(walk)
                                             : step_by_recipe(walk, recipe);
}

static enum sonde_stack_end collect_frames(struct walk *walk, uintptr_t limit,
                                           struct sonde_stack *stack)
{
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        /* A scope that encloses the tail calls of its function sets the lowest bit of its limit. */
        if (walk->sp >= (limit & ~(uintptr_t)1) && limit != UINTPTR_MAX)
            return SONDE_STACK_ANCHOR;
        uintptr_t pc = sonde_arch_strip(walk->pc);
        if ((intptr_t)pc <= 0)
            return SONDE_STACK_BROKEN;
        sonde_registers_set(&walk->unwinder->registers, SONDE_REG_PC, pc);
        const struct sonde_recipe *recipe =
            sonde_recipes_get(&walk->unwinder->recipes, pc, walk->interrupted, walk->in_handler);
        if (!recipe->own) {
            if (stack->depth == SONDE_MAX_DEPTH)
                return SONDE_STACK_CUT;
            stack->frames[stack->depth++] = recipe->frame;
        }
        if (recipe->in_module || !walk->guessed)
            walk->trusted = stack->depth;
        if (recipe->kind == SONDE_RECIPE_ROOT)
            return SONDE_STACK_ROOT;
        if (!step(walk, recipe))
            return SONDE_STACK_BROKEN;
    }
    return SONDE_STACK_CUT;
}

static void run_walk(struct walk *walk, uintptr_t limit, struct sonde_stack *stack)
{
    int saved_errno = errno;
    struct sonde_registers *registers = &walk->unwinder->registers;
    sonde_registers_set(registers, SONDE_REG_SP, walk->sp);
    registers->stack = stack;
    registers->memory.probed = 0;
    stack->depth = stack->witness_count = 0;
    stack->repeatable = sonde_recipes_revise(&walk->unwinder->recipes) && !walk->in_handler;

    stack->end = collect_frames(walk, limit, stack);

    bool broken = stack->end == SONDE_STACK_BROKEN;
    if (broken)
        stack->depth = walk->trusted;
    /* A walk that went astray may have read memory that is gone when its witnesses are checked. */
    if ((broken || walk->guessed) && registers->memory.probed)
        stack->repeatable = false;
    errno = saved_errno;
}

/* The C library starts a thread, or main, in frames that last as long as the stack does. Once a
 * return address has led into them, their own need not be checked. */
static void drop_start_witnesses(struct sonde_stack *stack)
{
    for (int i = 0; i < MAX_START_FRAMES && stack->witness_count > 1; i++) {
        uintptr_t before_last = stack->witnesses[stack->witness_count - 2].value;
        if (!sonde_modules_is_libc_code(sonde_arch_strip(before_last)))
            return;
        stack->witness_count--;
    }
}

void sonde_unwind_call(struct sonde_unwinder *unwinder, struct sonde_frame from, uintptr_t limit,
                       struct sonde_stack *stack)
{
    forget_registers(&unwinder->registers, (uintptr_t)from.record);
    struct walk walk = {.unwinder = unwinder, .pc = from.record[1], .sp = from.sp};
    run_walk(&walk, limit, stack);
    bool on_own_stack = !unwinder->registers.memory.probed;
    if (stack->end == SONDE_STACK_ROOT && on_own_stack && !walk.guessed)
        drop_start_witnesses(stack);
}

void sonde_unwind_signal(struct sonde_unwinder *unwinder, const void *context, uintptr_t limit,
                         struct sonde_stack *stack)
{
    for (unsigned number = 0; number < SONDE_REG_COUNT; number++)
        sonde_registers_set(&unwinder->registers, number, sonde_arch_register(context, number));
    struct walk walk = {.unwinder = unwinder,
                        .pc = sonde_arch_register(context, SONDE_REG_PC),
                        .sp = sonde_arch_register(context, SONDE_REG_SP),
                        .in_handler = true,
                        .interrupted = true};
    run_walk(&walk, limit, stack);
}
