/* See calls.h. */
/* clang-format off */
#include "adapters/wrap/calls.h"
#include "runtime/gate.inc"

#define UPPER_PARTS 0x44 /* of ymm0-15 and zmm0-15, as xsave numbers them */
#define XSAVE_SIZE 2048
#define XSAVE_HEADER 512

.macro BEGIN name
    FUNCTION \name
    .hidden \name
.endm

.macro TAKE_RESULT_AND_XMM
    mov %rax, %r11
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n - 192(%rbp), %xmm\n
    .endr
.endm

/* Calls `function(record, r11)`, with its result in r11. Keeps every register that can hold an
 * argument or a result. The x87 stack has at most two results on it, and needs no care. */
.macro CALL_PRESERVING function
    OPEN_FRAME
    push %rax
    push %r10
    sub $128, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
    .endr
    mov %rbp, %rdi
    mov %r11d, %esi
    and $-64, %rsp
    cmpb $SONDE_WRAP_VECTORS_ASK, sonde_wrap_vectors(%rip)
    ja 2f
    jb 1f
    mov $1, %ecx
    xgetbv
    test $UPPER_PARTS, %al
    jnz 2f
    call \function
    vzeroupper /* as they were */
    jmp 3f
1:  call \function
    jmp 3f
2:  sub $XSAVE_SIZE, %rsp
    xor %edx, %edx
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, XSAVE_HEADER + 8 * \n(%rsp)
    .endr
    mov $UPPER_PARTS, %eax
    xsave (%rsp)
    vzeroupper
    call \function
    TAKE_RESULT_AND_XMM
    mov $UPPER_PARTS, %eax
    xor %edx, %edx
    xrstor (%rsp)
    jmp 4f
3:  TAKE_RESULT_AND_XMM
4:  lea -64(%rbp), %rsp
    .irp register, r10, rax, rdi, rsi, rdx, rcx, r8, r9
    pop %\register
    .endr
    CLOSE_FRAME
.endm

BEGIN sonde_wrap_stubs
    .set index, 0
    .rept SONDE_WRAP_MAX_FUNCTIONS
    mov $index, %r11d
    jmp trampoline
    .balign SONDE_WRAP_STUB_SIZE
    .set index, index + 1
    .endr
END sonde_wrap_stubs

    .globl sonde_wrap_return
    .hidden sonde_wrap_return
    .type trampoline, %function
trampoline:
    .cfi_startproc
    CALL_PRESERVING sonde_wrap_enter
    /* The top bit asks for a call. Otherwise the function is to return straight to its caller. */
    btr $63, %r11
    jc 5f
    jmp *%r11
    /* A true call, of the address that is there already, keeps returns predictable. */
5:  add $8, %rsp
    .cfi_remember_state
    /* rbp points to a struct side_frame. */
    .cfi_escape 0x0f, 6, 0x77, 0, 0x76, 16, 0x06, 0x22 /* CFA = rsp + [rbp + 16] */
    .cfi_escape 0x16, 7, 2, 0x77, 0                    /* rsp is unchanged */
    .cfi_escape 0x10, 6, 2, 0x76, 0                    /* rbp is at [rbp] */
    .cfi_escape 0x10, 16, 2, 0x76, 8                   /* the return address is at [rbp + 8] */
    call *%r11
sonde_wrap_return:
    sub $8, %rsp /* the red zone has kept that word */
    .cfi_restore_state
    CALL_PRESERVING sonde_wrap_leave
    ret
END trampoline

/* Calls `function` so that it returns by way of the `ret` instruction at `landing`. */
BEGIN sonde_wrap_call_from /* (a, b, c, function, landing) */
    lea 1f(%rip), %rax
    push %rax
    .cfi_adjust_cfa_offset 8
    push %r8
    .cfi_adjust_cfa_offset 8
    jmp *%rcx
    .cfi_adjust_cfa_offset -16
1:  ret
END sonde_wrap_call_from
