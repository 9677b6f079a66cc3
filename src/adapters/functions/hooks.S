/* Saves registers for the rarer cases of the bare hooks; see hooks.h. */
/* clang-format off */
#include "runtime/gate.inc"

#if defined(__x86_64__)

#define VECTOR_STATES 0xe6 /* SSE, AVX, and the three of AVX-512 */
#define VECTOR_BYTES 2688  /* up to the end of the last of these */
#define XSAVE_HEADER 512

/* Calls the function in %rax with the argument in %rdi, and keeps all vector registers. */
FUNCTION sonde_call_keeping_vectors
    .hidden sonde_call_keeping_vectors
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rax, %rsi
    sub $VECTOR_BYTES, %rsp
    and $-64, %rsp
    cmpb $0, sonde_has_xsave(%rip)
    je 1f
    xor %edx, %edx
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, XSAVE_HEADER + 8 * \n(%rsp)
    .endr
    mov $VECTOR_STATES, %eax
    xsave (%rsp)
    call *%rsi
    xor %edx, %edx
    mov $VECTOR_STATES, %eax
    xrstor (%rsp)
    jmp 2f
1:  fxsave (%rsp)
    call *%rsi
    fxrstor (%rsp)
2:  CLOSE_FRAME
    ret
END sonde_call_keeping_vectors

/* Both C functions take the frame record of the hook, which is the caller. */
.macro HOOK name, quickly, slowly
    FUNCTION \name
    .hidden \name
    OPEN_FRAME
    push %rax
    push %r10
    push %r11
    mov (%rbp), %rdi
    call \quickly
    test %al, %al
    jz 2f
1:  .irp register, r11, r10, rax, rdi, rsi, rdx, rcx, r8, r9
    pop %\register
    .endr
    .cfi_remember_state
    pop %rbp
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_restore_state
2:  mov (%rbp), %rdi
    lea \slowly(%rip), %rax
    call sonde_call_keeping_vectors
    jmp 1b
    END \name
.endm

HOOK sonde_bare_enter_saving, sonde_bare_enter_quickly, sonde_bare_enter_slowly
HOOK sonde_bare_leave_saving, sonde_bare_leave_quickly, sonde_bare_leave_slowly

#endif
