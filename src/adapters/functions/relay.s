# `sonde cc` assembles this into every object that GCC instruments on x86-64, so that the object
# links with any command and runs without sonde. The linker keeps one copy for each binary.
# Nothing here may change a register, which rules out the procedure linkage table.

.ifndef __return__
.macro SONDE_RELAY name, hook
    .pushsection .text.\name, "axG", @progbits, \name, comdat
    .weak \name, \hook
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
    cmpq $0, \hook\()@GOTPCREL(%rip)
    je 1f
    jmp *\hook\()@GOTPCREL(%rip)
1:  ret
    .cfi_endproc
    .size \name, . - \name
    .popsection
.endm

SONDE_RELAY __sonde_enter__, sonde_bare_enter
SONDE_RELAY __return__, sonde_bare_leave
.endif
