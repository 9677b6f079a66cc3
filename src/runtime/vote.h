/* Lets the ranks of a world find out, without a message, whether all of them want something. */
#ifndef SONDE_RUNTIME_VOTE_H
#define SONDE_RUNTIME_VOTE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* Votes in favour, once in a process. Returns the size of the world, or 0 if there is no vote to
 * hold: the process is alone, or its launcher is unknown. */
SONDE_EXPORT int32_t sonde_vote_cast(void);

/* For when all ranks have had their chance. Every rank that asks gets the same answer. */
SONDE_EXPORT bool sonde_vote_is_unanimous(void);

/* For one rank, once all know that they have won. A lost vote is cleared when a voter exits. */
SONDE_EXPORT void sonde_vote_clear(void);

#endif
