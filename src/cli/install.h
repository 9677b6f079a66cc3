/* Where the parts of this install are. */
#ifndef SONDE_CLI_INSTALL_H
#define SONDE_CLI_INSTALL_H

#include "base/diag.h"

/* The absolute path of libsonde.so, to be freed: SONDE_LIBRARY, or else ../lib/libsonde.so as seen
 * from this executable. NULL if it is not there. */
char *sonde_find_library(struct sonde_error *error);

/* The path of a file relative to the folder of `library`, to be freed. It need not exist. */
char *sonde_beside_library(const char *library, const char *file);

/* The same for the library that `feature` preloads beside libsonde.so. */
char *sonde_companion_of(const char *library, const char *feature);

/* The executable file that execvp would start, to be freed. NULL, with errno set, if none. */
char *sonde_find_program(const char *name);

#endif
