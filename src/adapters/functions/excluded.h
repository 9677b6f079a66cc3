/* Which functions --filter excludes. That takes names and source files, so the process asks the
 * sonde command, once for each binary with instrumented code. Callers take turns. */
#ifndef SONDE_ADAPTERS_FUNCTIONS_EXCLUDED_H
#define SONDE_ADAPTERS_FUNCTIONS_EXCLUDED_H

#include "runtime/unwind/modules.h"

/* `offset` is where the function starts, less the load bias. Never calls malloc. */
bool sonde_is_excluded(const struct sonde_module *module, uint64_t offset);

void sonde_excluded_forget(void);

#endif
