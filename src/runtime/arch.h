/* Everything that differs between x86-64 and AArch64. */
#ifndef SONDE_RUNTIME_ARCH_H
#define SONDE_RUNTIME_ARCH_H

#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "base/compiler.h"

#if defined(__x86_64__)

#include <cpuid.h>

/* DWARF register numbers. PC is the column of the return address. */
enum {
    SONDE_REG_FP = 6,
    SONDE_REG_SP = 7,
    SONDE_REG_PC = 16,
    SONDE_REG_COUNT = 17,
    SONDE_REG_USUALLY_SAVED = 7 /* how many a function saves, the return address included */
};

/* The relocations that fill a slot of the global offset table with a function's address. */
enum {
    SONDE_RELOC_JUMP_SLOT = R_X86_64_JUMP_SLOT,
    SONDE_RELOC_GLOB_DAT = R_X86_64_GLOB_DAT
};

/* The processor's time counter, read without waiting for earlier instructions. */
SONDE_HOT uint64_t sonde_arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

/* Whether that counter runs at one rate, whatever the processor's frequency and sleep state. */
static inline bool sonde_arch_ticks_invariant(void)
{
    const unsigned power_management_leaf = 0x80000007, invariant_tsc = 1U << 8;
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx) && (edx & invariant_tsc);
}

/* The interrupted code's register with the given DWARF number. */
static inline uintptr_t sonde_arch_register(const ucontext_t *context, unsigned number)
{
    static const uint8_t index[SONDE_REG_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return (uintptr_t)context->uc_mcontext.gregs[index[number]];
}

/* A saved return address without the signature that pointer authentication put into it. */
SONDE_HOT uintptr_t sonde_arch_strip(uintptr_t return_address)
{
    return return_address;
}

/* Whether a caller's stack pointer lies just above its callee's frame record. */
static inline bool sonde_arch_record_tops_frame(void)
{
    return true;
}

/* Where the function of a context fresh from makecontext will return to. */
static inline uintptr_t sonde_arch_context_return(const ucontext_t *context)
{
    return *(const uintptr_t *)sonde_arch_register(context, SONDE_REG_SP);
}

/* Recognises, by its first 8 bytes, a signal trampoline that lacks full unwind information. If it
 * is one, `offset` tells how far above the stack pointer the registers lie, in DWARF's order. */
static inline bool sonde_arch_bare_trampoline(uint64_t code, int32_t *offset)
{
    (void)code;
    *offset = 0;
    return false; /* the C library describes its own */
}

#elif defined(__aarch64__)

enum {
    SONDE_REG_FP = 29,
    SONDE_REG_SP = 31,
    SONDE_REG_PC = 32,
    SONDE_REG_COUNT = 33,
    SONDE_REG_USUALLY_SAVED = 12
};

enum {
    SONDE_RELOC_JUMP_SLOT = R_AARCH64_JUMP_SLOT,
    SONDE_RELOC_GLOB_DAT = R_AARCH64_GLOB_DAT
};

SONDE_HOT uint64_t sonde_arch_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline bool sonde_arch_ticks_invariant(void)
{
    return true; /* the architecture requires it */
}

static inline uintptr_t sonde_arch_register(const ucontext_t *context, unsigned number)
{
    if (number == SONDE_REG_SP)
        return context->uc_mcontext.sp;
    if (number == SONDE_REG_PC)
        return context->uc_mcontext.pc;
    return context->uc_mcontext.regs[number];
}

SONDE_HOT uintptr_t sonde_arch_strip(uintptr_t return_address)
{
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors ignore */
    return link;
}

static inline bool sonde_arch_record_tops_frame(void)
{
    return false;
}

static inline uintptr_t sonde_arch_context_return(const ucontext_t *context)
{
    return context->uc_mcontext.regs[30];
}

static inline bool sonde_arch_bare_trampoline(uint64_t code, int32_t *offset)
{
    *offset = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
    return code == UINT64_C(0xd4000001d2801168); /* mov x8, #SYS_rt_sigreturn; svc #0 */
}

#else
#error "sonde runs on x86-64 and AArch64"
#endif

SONDE_HOT void sonde_arch_prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    __asm__("prefetchw %0" : : "m"(*(const char *)address)); /* the builtin needs -mprfchw */
#else
    __builtin_prefetch(address, 1);
#endif
}

#endif
