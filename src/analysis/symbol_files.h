/* Finds the very binary that a process had loaded, and its separate debug file. Looks on local
 * disks only. */
#ifndef SONDE_ANALYSIS_SYMBOL_FILES_H
#define SONDE_ANALYSIS_SYMBOL_FILES_H

#include "base/diag.h"
#include "record/format.h"

#include <libelf.h>

struct sonde_symbol_files {
    Elf *binary; /* either can be NULL */
    Elf *debug;
};

/* Fails if neither file is there as it was in the run. Keeps no descriptor open. */
bool sonde_symbol_files_open(struct sonde_symbol_files *files,
                             const struct sonde_rec_module *module, struct sonde_error *error);

void sonde_symbol_files_close(struct sonde_symbol_files *files);

/* Text that is equal for equal versions of a file: its build id in hexadecimal, or else its size
 * and time. Released with free. */
char *sonde_symbol_files_stamp(const struct sonde_rec_module *module);

#endif
