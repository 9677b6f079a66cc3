/* Where the parts of this install are. */
#ifndef SONDE_CLI_INSTALL_H
#define SONDE_CLI_INSTALL_H

#include "base/diag.h"

/* The absolute path of libsonde.so, to be freed: SONDE_LIBRARY, or else ../lib/libsonde.so as seen
 * from this executable. NULL if it is not there. */
char *sonde_find_library(struct sonde_error *error);

/* The executable file that execvp would start, to be freed. NULL, with errno set, if none. */
char *sonde_find_program(const char *name);

#endif
