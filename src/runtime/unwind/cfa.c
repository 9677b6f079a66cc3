#include "runtime/unwind/cfa.h"

enum {
    CFA_NOP = 0x00,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE,
    CFA_GNU_ARGS_SIZE,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED,

    CFA_OPERAND = 0x3f, /* the next three have an operand in these bits */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

struct machine {
    const struct sonde_fde *fde;
    struct sonde_cursor code;
    uintptr_t location;
    struct sonde_cfa_rows *rows;
    size_t remembered;
    int32_t
        cfa_offset; /* outlasts an expression, after which assembly code names only a register */
};

static struct sonde_rule make_rule(struct machine *machine, uint8_t kind, uint64_t value)
{
    if ((int64_t)value != (int32_t)value)
        sonde_cursor_fail(&machine->code);
    return (struct sonde_rule){.kind = kind, .value = (int32_t)value};
}

static struct sonde_rule read_expression(struct machine *machine, uint8_t kind)
{
    struct sonde_cursor block = sonde_cursor_block(&machine->code);
    if (block.left > UINT16_MAX)
        sonde_cursor_fail(&machine->code);
    struct sonde_rule rule = make_rule(machine, kind, block.at - machine->fde->program.at);
    rule.expression_size = (uint16_t)block.left;
    return rule;
}

static uint64_t read_factored(struct machine *machine, bool is_signed)
{
    return sonde_cursor_leb(&machine->code, is_signed) * machine->fde->data_factor;
}

static struct sonde_rule read_rule(struct machine *machine, uint8_t opcode, uint64_t reg)
{
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        return make_rule(machine, SONDE_RULE_AT_OFFSET,
                         read_factored(machine, opcode == CFA_OFFSET_EXTENDED_SF));
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        return make_rule(machine, SONDE_RULE_AT_OFFSET, -read_factored(machine, false));
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        return make_rule(machine, SONDE_RULE_IS_OFFSET,
                         read_factored(machine, opcode == CFA_VAL_OFFSET_SF));
    case CFA_REGISTER:
        return make_rule(machine, SONDE_RULE_IN_REGISTER, sonde_cursor_uleb(&machine->code));
    case CFA_EXPRESSION:
        return read_expression(machine, SONDE_RULE_AT_EXPRESSION);
    case CFA_VAL_EXPRESSION:
        return read_expression(machine, SONDE_RULE_IS_EXPRESSION);
    case CFA_UNDEFINED:
        return (struct sonde_rule){.kind = SONDE_RULE_UNDEFINED};
    case CFA_RESTORE_EXTENDED:
        if (reg < SONDE_REG_COUNT)
            return machine->rows->initial.registers[reg];
        break;
    case CFA_SAME_VALUE:
        break;
    default:
        sonde_cursor_fail(&machine->code);
    }
    return (struct sonde_rule){.kind = SONDE_RULE_SAME};
}

/* Rules for vector and floating-point registers are read and dropped. */
static void set_rule(struct machine *machine, uint8_t opcode, uint64_t reg)
{
    struct sonde_rule rule = read_rule(machine, opcode, reg);
    rule.reg = (uint8_t)reg;
    if (reg < SONDE_REG_COUNT)
        machine->rows->current.registers[reg] = rule;
}

static void set_cfa_register(struct machine *machine)
{
    uint64_t reg = sonde_cursor_uleb(&machine->code);
    if (reg >= SONDE_REG_COUNT)
        sonde_cursor_fail(&machine->code);
    machine->rows->current.cfa = (struct sonde_rule){
        .kind = SONDE_RULE_IS_OFFSET, .reg = (uint8_t)reg, .value = machine->cfa_offset};
}

static void set_cfa_offset(struct machine *machine, bool factored)
{
    uint64_t offset = factored ? read_factored(machine, true) : sonde_cursor_uleb(&machine->code);
    machine->cfa_offset = make_rule(machine, SONDE_RULE_IS_OFFSET, offset).value;
    if (machine->rows->current.cfa.kind == SONDE_RULE_IS_OFFSET)
        machine->rows->current.cfa.value = machine->cfa_offset;
}

static void remember_state(struct machine *machine)
{
    if (machine->remembered == SONDE_COUNT_OF(machine->rows->remembered))
        sonde_cursor_fail(&machine->code);
    else
        machine->rows->remembered[machine->remembered++] = machine->rows->current;
}

static void restore_state(struct machine *machine)
{
    if (!machine->remembered) {
        sonde_cursor_fail(&machine->code);
        return;
    }
    machine->rows->current = machine->rows->remembered[--machine->remembered];
    if (machine->rows->current.cfa.kind == SONDE_RULE_IS_OFFSET)
        machine->cfa_offset = machine->rows->current.cfa.value;
}

static void advance(struct machine *machine, uint64_t steps)
{
    machine->location += steps * machine->fde->code_factor;
}

static void run_extended(struct machine *machine, uint8_t opcode)
{
    switch (opcode) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* every return address is stripped, signed or not */
    case CFA_NEGATE_RA_STATE_WITH_PC:
        break;
    case CFA_GNU_ARGS_SIZE:
        sonde_cursor_uleb(&machine->code);
        break;
    case CFA_SET_LOC:
        machine->location = sonde_fde_address(machine->fde, &machine->code);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        advance(machine, sonde_cursor_unsigned(&machine->code, 1U << (opcode - CFA_ADVANCE_LOC1)));
        break;
    case CFA_REMEMBER_STATE:
        remember_state(machine);
        break;
    case CFA_RESTORE_STATE:
        restore_state(machine);
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
        set_cfa_register(machine);
        set_cfa_offset(machine, opcode == CFA_DEF_CFA_SF);
        break;
    case CFA_DEF_CFA_REGISTER:
        set_cfa_register(machine);
        break;
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
        set_cfa_offset(machine, opcode == CFA_DEF_CFA_OFFSET_SF);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        machine->rows->current.cfa = read_expression(machine, SONDE_RULE_IS_EXPRESSION);
        break;
    default:
        set_rule(machine, opcode, sonde_cursor_uleb(&machine->code));
    }
}

static bool run(struct machine *machine, struct sonde_cursor program, uintptr_t pc)
{
    machine->code = program;
    while (machine->code.left && machine->location <= pc) {
        uint8_t opcode = sonde_cursor_byte(&machine->code);
        uint8_t operand = opcode & CFA_OPERAND;
        switch (opcode - operand) {
        case CFA_ADVANCE_LOC:
            advance(machine, operand);
            break;
        case CFA_OFFSET:
            set_rule(machine, CFA_OFFSET_EXTENDED, operand);
            break;
        case CFA_RESTORE:
            set_rule(machine, CFA_RESTORE_EXTENDED, operand);
            break;
        default:
            run_extended(machine, opcode);
        }
    }
    return !machine->code.failed;
}

bool sonde_cfa_run(const struct sonde_fde *fde, uintptr_t pc, struct sonde_cfa_rows *rows)
{
    struct machine machine = {.fde = fde, .location = fde->start, .rows = rows};
    rows->current = rows->initial = (struct sonde_cfa_row){0};
    if (fde->return_column >= SONDE_REG_COUNT || !run(&machine, fde->common_program, pc))
        return false;
    rows->initial = rows->current;
    return run(&machine, fde->program, pc) && rows->current.cfa.kind != SONDE_RULE_SAME;
}
