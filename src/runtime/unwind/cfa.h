/* Runs a function's call frame instructions (DWARF 5, section 6.4) up to one address, which gives
 * the rules that recover its caller's registers there. The CFA is the caller's stack pointer. */
#ifndef SONDE_RUNTIME_UNWIND_CFA_H
#define SONDE_RUNTIME_UNWIND_CFA_H

#include "runtime/arch.h"
#include "runtime/unwind/eh_frame.h"

enum sonde_rule_kind {
    SONDE_RULE_SAME,
    SONDE_RULE_UNDEFINED,
    SONDE_RULE_AT_OFFSET,     /* saved at the CFA plus `value` */
    SONDE_RULE_IS_OFFSET,     /* the CFA plus `value`; in the CFA's own rule, `reg` plus `value` */
    SONDE_RULE_IN_REGISTER,   /* moved to register `value` */
    SONDE_RULE_AT_EXPRESSION, /* `value` is the expression's distance from the entry's `program` */
    SONDE_RULE_IS_EXPRESSION,
};

struct sonde_rule {
    uint8_t kind; /* enum sonde_rule_kind */
    uint8_t reg;
    uint16_t expression_size;
    int32_t value;
};

struct sonde_cfa_row {
    struct sonde_rule cfa;
    struct sonde_rule registers[SONDE_REG_COUNT];
};

/* Too large for a signal stack, so the caller provides it. Compilers remember one row at a time. */
struct sonde_cfa_rows {
    struct sonde_cfa_row current, initial, remembered[6];
};

/* Leaves the rules for `pc` in `rows->current`. Returns false if the instructions are damaged. */
bool sonde_cfa_run(const struct sonde_fde *fde, uintptr_t pc, struct sonde_cfa_rows *rows);

#endif
