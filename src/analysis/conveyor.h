/* Takes items through two stages. All cores that this process may use prepare them, in any order.
 * The thread that adds the items also finishes them, in the order in which it added them. */
#ifndef SONDE_ANALYSIS_CONVEYOR_H
#define SONDE_ANALYSIS_CONVEYOR_H

#include <stddef.h>

typedef void sonde_stage(void *context, void *item);

struct sonde_conveyor *sonde_conveyor_open(size_t item_size, sonde_stage *prepare,
                                           sonde_stage *finish, void *context);

/* Adds a copy of the item, which will take about `bytes` of memory until it is finished. While too
 * many are under way, this works on earlier ones. No stage may call it. */
void sonde_conveyor_add(struct sonde_conveyor *conveyor, const void *item, size_t bytes);

/* Returns when all items are finished. */
void sonde_conveyor_drain(struct sonde_conveyor *conveyor);

/* Drains it first. */
void sonde_conveyor_close(struct sonde_conveyor *conveyor);

#endif
