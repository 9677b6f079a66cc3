/* The floating-point unit, live or as a signal handler's context has it. Exceptions are sets of
 * FE_INVALID, FE_DIVBYZERO and FE_OVERFLOW.
 *
 * On x86-64 sonde unmasks them in MXCSR alone. fenv.h and Fortran's runtimes set the x87 control
 * word as well, and read their answers from it. So that word always tells which traps are the
 * program's own, in every thread and saved environment. */
#ifndef SONDE_ADAPTERS_FPE_UNIT_H
#define SONDE_ADAPTERS_FPE_UNIT_H

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    SONDE_FPE_WATCHED = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW,
    SONDE_FPE_MASK_SHIFT = 7,
    SONDE_FPE_FLAGS = 0x3f,
    SONDE_FPE_STEP = 0x100, /* in RFLAGS */
};

struct sonde_fpe_unit {
    uint32_t status; /* MXCSR */
    uint16_t control;
};

static inline struct sonde_fpe_unit sonde_fpe_live(void)
{
    struct sonde_fpe_unit unit;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(unit.status), "=m"(unit.control));
    return unit;
}

static inline void sonde_fpe_set_live(struct sonde_fpe_unit unit)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(unit.status) : "memory");
}

static inline struct sonde_fpe_unit sonde_fpe_saved(const ucontext_t *context)
{
    return (struct sonde_fpe_unit){context->uc_mcontext.fpregs->mxcsr,
                                   context->uc_mcontext.fpregs->cwd};
}

static inline void sonde_fpe_set_saved(ucontext_t *context, struct sonde_fpe_unit unit)
{
    context->uc_mcontext.fpregs->mxcsr = unit.status;
}

/* The exceptions that trap for sonde's sake. */
static inline unsigned sonde_fpe_armed(struct sonde_fpe_unit unit)
{
    return ~(unit.status >> SONDE_FPE_MASK_SHIFT) & unit.control & SONDE_FPE_WATCHED;
}

/* The watched exceptions that do not trap at all. */
static inline unsigned sonde_fpe_unarmed(struct sonde_fpe_unit unit)
{
    return unit.status >> SONDE_FPE_MASK_SHIFT & unit.control & SONDE_FPE_WATCHED;
}

/* The unit with just these exceptions trapping for sonde's sake. */
static inline struct sonde_fpe_unit sonde_fpe_arming(struct sonde_fpe_unit unit, unsigned armed)
{
    unsigned ours = unit.control & SONDE_FPE_WATCHED;
    unit.status |= ours << SONDE_FPE_MASK_SHIFT;
    unit.status &= ~((armed & ours) << SONDE_FPE_MASK_SHIFT);
    return unit;
}

#endif
