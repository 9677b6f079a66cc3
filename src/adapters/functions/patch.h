/* Takes a call of a hook out of the program's code while other threads may be running it. */
#ifndef SONDE_ADAPTERS_FUNCTIONS_PATCH_H
#define SONDE_ADAPTERS_FUNCTIONS_PATCH_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* `site` is the address after the call. False if the call is still there: it has an unknown form,
 * or the kernel refuses. Callers take turns. */
bool sonde_remove_call(const struct dl_phdr_info *image, uintptr_t site);

#endif
