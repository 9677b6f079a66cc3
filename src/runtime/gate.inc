/* Assembler macros for exported functions whose signature the library does not know.
 *
 * GATE symbol, gate     exports `symbol`, which jumps to the address in the first word of the
 *                       object `gate`, with that object's address in a scratch register.
 * RESOLVER name, f      a target for gates. Calls `void *f(void *gate, const uintptr_t *registers,
 *                       const uintptr_t *record)` and jumps to the result with the arguments and
 *                       the return address as they were.
 * FORWARDER name, f     a target for gates. Calls `uintptr_t f(...)` likewise and returns its result.
 *
 * `registers` holds the integer arguments that came in registers. `record` is the frame record
 * (see struct sonde_frame); the arguments that came on the stack follow it. */
/* clang-format off */

.macro FUNCTION name
    .text
    .globl \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

#if defined(__x86_64__)

.macro GATE symbol, gate
    FUNCTION \symbol
    lea \gate(%rip), %r11
    jmp *(%r11)
    END \symbol
.endm

.macro CALL_WITH_ARGUMENTS function
    mov %r11, %rdi
    lea -48(%rbp), %rsi
    mov %rbp, %rdx
    call \function
.endm

.macro OPEN_FRAME
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .endr
.endm

.macro CLOSE_FRAME
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
.endm

.macro RESOLVER name, function
    FUNCTION \name
    .hidden \name
    OPEN_FRAME
    push %r11
    push %rax
    sub $128, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
    .endr
    CALL_WITH_ARGUMENTS \function
    mov %rax, %r10
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n(%rsp), %xmm\n
    .endr
    add $128, %rsp
    .irp register, rax, r11, rdi, rsi, rdx, rcx, r8, r9
    pop %\register
    .endr
    CLOSE_FRAME
    jmp *%r10
    END \name
.endm

#elif defined(__aarch64__)

.macro GATE symbol, gate
    FUNCTION \symbol
    adrp x17, \gate
    add x17, x17, :lo12:\gate
    ldr x16, [x17]
    br x16
    END \symbol
.endm

.macro CALL_WITH_ARGUMENTS function
    mov x0, x17
    sub x1, x29, #64
    mov x2, x29
    bl \function
.endm

.macro OPEN_FRAME
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    stp x6, x7, [sp, #-16]!
    stp x4, x5, [sp, #-16]!
    stp x2, x3, [sp, #-16]!
    stp x0, x1, [sp, #-16]!
.endm

.macro CLOSE_FRAME
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

.macro RESOLVER name, function
    FUNCTION \name
    .hidden \name
    OPEN_FRAME
    stp x8, x17, [sp, #-16]!
    stp q6, q7, [sp, #-32]!
    stp q4, q5, [sp, #-32]!
    stp q2, q3, [sp, #-32]!
    stp q0, q1, [sp, #-32]!
    CALL_WITH_ARGUMENTS \function
    mov x16, x0
    ldp q0, q1, [sp], #32
    ldp q2, q3, [sp], #32
    ldp q4, q5, [sp], #32
    ldp q6, q7, [sp], #32
    ldp x8, x17, [sp], #16
    ldp x0, x1, [sp], #16
    ldp x2, x3, [sp], #16
    ldp x4, x5, [sp], #16
    ldp x6, x7, [sp], #16
    CLOSE_FRAME
    br x16
    END \name
.endm

#else
#error "sonde runs on x86-64 and AArch64"
#endif

.macro FORWARDER name, function
    FUNCTION \name
    .hidden \name
    OPEN_FRAME
    CALL_WITH_ARGUMENTS \function
    CLOSE_FRAME
    ret
    END \name
.endm

.section .note.GNU-stack, "", %progbits
