/* Evaluates the DWARF expressions (DWARF 5, section 2.5) that call frame information may hold. */
#ifndef SONDE_RUNTIME_UNWIND_EXPRESSION_H
#define SONDE_RUNTIME_UNWIND_EXPRESSION_H

#include "runtime/unwind/cursor.h"
#include "runtime/unwind/registers.h"

/* `cfa`, unless NULL, is pushed first. Returns false if the expression is damaged, runs too long,
 * or needs an unknown register or unreadable memory. */
bool sonde_expression_evaluate(struct sonde_cursor code, struct sonde_registers *registers,
                               const uintptr_t *cfa, uintptr_t *result);

#endif
