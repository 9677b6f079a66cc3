/* The registers of the frame that a walk has reached. A saved register is known by its address
 * until something needs its value, so that only the words that matter become witnesses. */
#ifndef SONDE_RUNTIME_UNWIND_REGISTERS_H
#define SONDE_RUNTIME_UNWIND_REGISTERS_H

#include "runtime/arch.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/unwind.h"

struct sonde_register {
    enum {
        SONDE_REGISTER_UNKNOWN,
        SONDE_REGISTER_SAVED, /* `word` is its address */
        SONDE_REGISTER_KNOWN, /* `word` is its value */
    } state;
    uintptr_t word;
};

struct sonde_registers {
    struct sonde_register all[SONDE_REG_COUNT];
    struct sonde_memory memory;
    struct sonde_stack *stack; /* collects the witnesses while it is `repeatable` */
};

/* Reads a word that the walk's result depends on. */
SONDE_HOT bool sonde_registers_load(struct sonde_registers *registers, uintptr_t address,
                                    uintptr_t *value)
{
    if (!sonde_memory_has_word(&registers->memory, address))
        return false;
    *value = sonde_memory_word(address);
    struct sonde_stack *stack = registers->stack;
    if (stack->witness_count == SONDE_MAX_WITNESSES)
        stack->repeatable = false;
    if (stack->repeatable)
        stack->witnesses[stack->witness_count++] =
            (struct sonde_witness){(const uintptr_t *)address, *value};
    return true;
}

SONDE_HOT void sonde_registers_set(struct sonde_registers *registers, size_t number,
                                   uintptr_t value)
{
    registers->all[number] = (struct sonde_register){SONDE_REGISTER_KNOWN, value};
}

SONDE_HOT bool sonde_registers_get(struct sonde_registers *registers, uint64_t number,
                                   uintptr_t *value)
{
    if (number >= SONDE_REG_COUNT)
        return false;
    struct sonde_register *reg = &registers->all[number];
    if (reg->state == SONDE_REGISTER_SAVED &&
        sonde_registers_load(registers, reg->word, &reg->word))
        reg->state = SONDE_REGISTER_KNOWN;
    *value = reg->word;
    return reg->state == SONDE_REGISTER_KNOWN;
}

#endif
