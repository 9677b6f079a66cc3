/* What the views of ranks share. */
#ifndef SONDE_VIEWS_RANKS_H
#define SONDE_VIEWS_RANKS_H

#include "views/view.h"

const char *sonde_rank_state_name(enum sonde_rank_state state);

#endif
