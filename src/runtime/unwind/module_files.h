/* Tells which file a module came from, and enters that file in the record once. Async-signal-safe,
 * but callers must take turns. */
#ifndef SONDE_RUNTIME_UNWIND_MODULE_FILES_H
#define SONDE_RUNTIME_UNWIND_MODULE_FILES_H

#include "runtime/unwind/modules.h"

/* `library` is libsonde.so. Without this call no module counts as sonde's own. */
void sonde_module_files_set_own(const struct dl_phdr_info *library);

/* Sets the module's `id` and `own`. */
void sonde_module_files_identify(struct sonde_module *module);

/* For the child of a fork. */
void sonde_module_files_forget(void);

#endif
