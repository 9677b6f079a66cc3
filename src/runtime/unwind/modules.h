/* The executable and the libraries that call paths run through. Each gets a MODULE entry in the
 * record the first time that a frame lies in it. */
#ifndef SONDE_RUNTIME_UNWIND_MODULES_H
#define SONDE_RUNTIME_UNWIND_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Call before the first walk, outside any signal handler. Further calls do nothing. */
void sonde_modules_start(void);

/* Bracket every dlclose. From the first until the second returns, and once afterwards, all that was
 * learnt about addresses is checked again before it is used. */
void sonde_modules_unloading(void);
void sonde_modules_unloaded(void);

/* For the child of a fork, whose record knows no modules yet. */
void sonde_modules_forget(void);

/* Before version 2.35, glibc cannot be asked about an address in a signal handler. There, handlers
 * see only the modules that earlier walks met, or that were loaded at the last call of this
 * function, which the start and every dlclose make. Call it outside any handler. */
void sonde_modules_refresh(void);

/* For tests: like sonde_modules_start, but as if glibc were that old. */
void sonde_modules_start_without_lookup(void);

/* The rest is for the unwinder. */

struct sonde_module {
    struct dl_phdr_info image;
    uint32_t id; /* 0 if it is sonde's own, or if the record had no room for it */
    bool own;    /* libsonde.so or one of its adapters */
};

/* Finds the module whose code holds `address`, and sees that the record has it. */
bool sonde_modules_find(uintptr_t address, bool in_handler, struct sonde_module *module);

/* What was learnt about an address holds as long as this number stays the same. It is 0 while a
 * dlclose is in progress: then nothing may be kept. */
uint64_t sonde_modules_epoch(void);

/* Whether `address` is where the functions that makecontext starts return to. */
bool sonde_modules_is_context_start(uintptr_t address);

bool sonde_modules_is_libc_code(uintptr_t address);

#endif
