/* The C side of gate.inc: calling a function of unknown signature with the arguments that a gate
 * received. It serves functions that take only integers and pointers, up to SONDE_GATE_ARGUMENTS.
 */
#ifndef SONDE_RUNTIME_GATE_H
#define SONDE_RUNTIME_GATE_H

#include "base/compiler.h"
#include "runtime/unwind/unwind.h"

enum {
    SONDE_GATE_ARGUMENTS = 16,
#if defined(__aarch64__)
    SONDE_GATE_REGISTERS = 8,
#else
    SONDE_GATE_REGISTERS = 6,
#endif
};

SONDE_HOT struct sonde_frame sonde_gate_caller(const uintptr_t *record)
{
    return (struct sonde_frame){record, (uintptr_t)(record + 2)};
}

/* Words beyond the function's last argument are copied and ignored. `count` keeps the copying short
 * for the many functions that need only registers. */
SONDE_HOT uintptr_t sonde_gate_call(void *function, size_t count, const uintptr_t *registers,
                                    const uintptr_t *record)
{
    typedef uintptr_t word;
    const word *r = registers;
    if (count <= 6) {
        return ((word(*)(word, word, word, word, word, word))function)(r[0], r[1], r[2], r[3], r[4],
                                                                       r[5]);
    }
    word a[SONDE_GATE_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++)
        a[i] = i < SONDE_GATE_REGISTERS ? r[i] : record[2 + i - SONDE_GATE_REGISTERS];
    return ((word(*)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                     word, word, word))function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7],
                                                 a[8], a[9], a[10], a[11], a[12], a[13], a[14],
                                                 a[15]);
}

#endif
