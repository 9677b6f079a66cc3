/* The executable and the libraries that call paths run through. Each gets a MODULE entry in the
 * record the first time that a frame lies in it. */
#ifndef SONDE_RUNTIME_UNWIND_MODULES_H
#define SONDE_RUNTIME_UNWIND_MODULES_H

#include <stdbool.h>

/* Call once before the first walk, outside any signal handler. */
void sonde_modules_start(void);

/* Bracket every dlclose. From the first until the second returns, and once afterwards, all that was
 * learnt about addresses is checked again before it is used. */
void sonde_modules_unloading(void);
void sonde_modules_unloaded(void);

/* For the child of a fork, whose record knows no modules yet. */
void sonde_modules_forget(void);

#endif
