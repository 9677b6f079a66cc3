/* The text of the program's source files. */
#ifndef SONDE_VIEWS_SOURCE_H
#define SONDE_VIEWS_SOURCE_H

#include "analysis/run.h"

#include <stdio.h>

/* Opens the file of the node's location. Returns NULL, and why in `fault`, if it is missing or
 * cannot be the one that was compiled. */
FILE *sonde_source_open(const struct sonde_run *run, const struct sonde_node *node,
                        const char **fault);

/* A copy, to be freed, with blanks for tabs. */
char *sonde_source_without_tabs(const char *text);

#endif
