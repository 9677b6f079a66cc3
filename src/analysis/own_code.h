/* Finds the program's own code above a node of the call tree. */
#ifndef SONDE_ANALYSIS_OWN_CODE_H
#define SONDE_ANALYSIS_OWN_CODE_H

#include "analysis/run.h"

/* The nearest step at or above `node` that is neither a measured call nor code of the language's
 * own libraries, as std::vector, strdup and sqrt are. */
const struct sonde_node *sonde_program_frame(const struct sonde_run *run, uint32_t node);

/* The place in the program that answers for a node: itself, or what called it. Or 0. */
uint32_t sonde_answerable_node(const struct sonde_run *run, uint32_t node);

#endif
