#include "runtime/gate.inc"

#include "adapters/openmp/stubs.h"

RESOLVER sonde_omp_target_unbound, sonde_omp_bind
FORWARDER sonde_omp_target_handler, sonde_omp_handle

/* Each entry has an exported gate and a hidden one; see gates.h. */
.macro GATES name, exported
    GATE \exported, sonde_omp_gate_\name
    GATE sonde_omp_inner_\name, sonde_omp_gate_\name+8
    .hidden sonde_omp_inner_\name
.endm

.macro VERSIONED_GATES name
    GATES \name, sonde_omp_gnu_\name
    GATE sonde_omp_llvm_\name, sonde_omp_gate_\name
    .symver sonde_omp_gnu_\name, \name@@OMP_3.0
    .symver sonde_omp_llvm_\name, \name@VERSION
.endm

#define ENTRY(name, handler, arguments, construct) GATES name, name
#define VERSIONED_ENTRY(name, handler, arguments, construct) VERSIONED_GATES name
#include "adapters/openmp/entries.def"

/* Stub N calls sonde_omp_run_task(argument, N). */
FUNCTION sonde_omp_stubs
    .hidden sonde_omp_stubs
    .set number, 0
    .rept SONDE_OMP_STUBS
    .p2align SONDE_OMP_STUB_BITS
#if defined(__x86_64__)
    mov $number, %esi
    jmp sonde_omp_run_task
#else
    mov w1, #number
    b sonde_omp_run_task
#endif
    .set number, number + 1
    .endr
END sonde_omp_stubs
