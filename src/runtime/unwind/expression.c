#include "runtime/unwind/expression.h"

enum {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* unsigned and signed alternate, for 1, 2, 4 and 8 bytes */
    OP_CONST8S = 0x0f,
    OP_CONSTU,
    OP_CONSTS,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_PICK,
    OP_SWAP,
    OP_ROT,
    OP_ABS = 0x19,
    OP_AND,
    OP_DIV,
    OP_MINUS,
    OP_MOD,
    OP_MUL,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_SHR,
    OP_SHRA,
    OP_XOR,
    OP_BRA,
    OP_EQ,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_SKIP,
    OP_LIT0,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

enum {
    MAX_STEPS = 256,
    MAX_VALUES = 16
};

/* Any error fails `code`, which ends the evaluation. */
struct machine {
    struct sonde_cursor whole, code;
    struct sonde_registers *registers;
    size_t count;
    uint64_t values[MAX_VALUES];
};

static uint64_t fail(struct machine *machine)
{
    sonde_cursor_fail(&machine->code);
    return 0;
}

static void push(struct machine *machine, uint64_t value)
{
    if (machine->count == MAX_VALUES)
        fail(machine);
    else
        machine->values[machine->count++] = value;
}

static uint64_t pop(struct machine *machine)
{
    return machine->count ? machine->values[--machine->count] : fail(machine);
}

static uint64_t pick(struct machine *machine, size_t depth)
{
    return depth < machine->count ? machine->values[machine->count - 1 - depth] : fail(machine);
}

/* Moves the top value below the `depth` values under it. */
static void bury(struct machine *machine, size_t depth)
{
    if (depth >= machine->count) {
        fail(machine);
        return;
    }
    uint64_t *slot = &machine->values[machine->count - 1];
    uint64_t top = *slot;
    for (; depth; depth--, slot--)
        slot[0] = slot[-1];
    *slot = top;
}

static void branch(struct machine *machine, bool taken)
{
    uint64_t distance = sonde_cursor_signed(&machine->code, 2);
    if (!taken || machine->code.failed)
        return;
    uint64_t target = machine->code.at + distance - machine->whole.at;
    machine->code = machine->whole;
    sonde_cursor_take(&machine->code, target);
}

static uint64_t load(struct machine *machine, size_t size)
{
    uintptr_t address = pop(machine), word;
    size_t skipped = address % sizeof word;
    if (!size || skipped + size > sizeof word ||
        !sonde_registers_load(machine->registers, address - skipped, &word))
        return fail(machine);
    return (word >> (8 * skipped)) & (UINT64_MAX >> (64 - 8 * size));
}

static uint64_t register_plus_offset(struct machine *machine, uint64_t number)
{
    uintptr_t value;
    if (!sonde_registers_get(machine->registers, number, &value))
        return fail(machine);
    return value + sonde_cursor_sleb(&machine->code);
}

static uint64_t divide(struct machine *machine, uint64_t left, uint64_t right)
{
    if (right == UINT64_MAX) /* dividing the least number by -1 would trap */
        return -left;
    return right ? (uint64_t)((int64_t)left / (int64_t)right) : fail(machine);
}

static uint64_t combine(struct machine *machine, uint8_t opcode)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    switch (opcode) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_DIV:
        return divide(machine, left, right);
    case OP_MOD:
        return right ? left % right : fail(machine);
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_SHRA:
        return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return (int64_t)left >= (int64_t)right;
    case OP_GT:
        return (int64_t)left > (int64_t)right;
    case OP_LE:
        return (int64_t)left <= (int64_t)right;
    case OP_LT:
        return (int64_t)left < (int64_t)right;
    default:
        return fail(machine);
    }
}

static uint64_t read_constant(struct sonde_cursor *code, unsigned variant)
{
    size_t size = (size_t)1 << (variant / 2);
    return variant % 2 ? sonde_cursor_signed(code, size) : sonde_cursor_unsigned(code, size);
}

static uint64_t magnitude(uint64_t value)
{
    return (int64_t)value < 0 ? -value : value;
}

/* The value that an operation pushes. */
static uint64_t compute(struct machine *machine, uint8_t opcode)
{
    struct sonde_cursor *code = &machine->code;
    if (opcode >= OP_LIT0 && opcode <= OP_LIT31)
        return opcode - OP_LIT0;
    if (opcode >= OP_BREG0 && opcode <= OP_BREG31)
        return register_plus_offset(machine, opcode - OP_BREG0);
    if (opcode >= OP_CONST1U && opcode <= OP_CONST8S)
        return read_constant(code, opcode - OP_CONST1U);
    switch (opcode) {
    case OP_ADDR:
        return sonde_cursor_unsigned(code, sizeof(uintptr_t));
    case OP_CONSTU:
        return sonde_cursor_uleb(code);
    case OP_CONSTS:
        return sonde_cursor_sleb(code);
    case OP_BREGX:
        return register_plus_offset(machine, sonde_cursor_uleb(code));
    case OP_DEREF:
        return load(machine, sizeof(uintptr_t));
    case OP_DEREF_SIZE:
        return load(machine, sonde_cursor_byte(code));
    case OP_DUP:
        return pick(machine, 0);
    case OP_OVER:
        return pick(machine, 1);
    case OP_PICK:
        return pick(machine, sonde_cursor_byte(code));
    case OP_ABS:
        return magnitude(pop(machine));
    case OP_NEG:
        return -pop(machine);
    case OP_NOT:
        return ~pop(machine);
    case OP_PLUS_UCONST:
        return pop(machine) + sonde_cursor_uleb(code);
    default:
        return combine(machine, opcode);
    }
}

static void operate(struct machine *machine, uint8_t opcode)
{
    if (opcode == OP_DROP)
        pop(machine);
    else if (opcode == OP_SWAP || opcode == OP_ROT)
        bury(machine, opcode == OP_SWAP ? 1 : 2);
    else if (opcode == OP_SKIP || opcode == OP_BRA)
        branch(machine, opcode == OP_SKIP || pop(machine));
    else if (opcode != OP_NOP)
        push(machine, compute(machine, opcode));
}

bool sonde_expression_evaluate(struct sonde_cursor code, struct sonde_registers *registers,
                               const uintptr_t *cfa, uintptr_t *result)
{
    struct machine machine = {.whole = code, .code = code, .registers = registers};
    if (cfa)
        push(&machine, *cfa);
    for (int step = 0; step < MAX_STEPS && machine.code.left; step++)
        operate(&machine, sonde_cursor_byte(&machine.code));
    *result = pop(&machine);
    return !machine.code.left && !machine.code.failed;
}
