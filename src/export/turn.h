/* For outputs that are left after a run, which several processes may find ended. */
#ifndef SONDE_EXPORT_TURN_H
#define SONDE_EXPORT_TURN_H

#include <stdbool.h>

/* Makes the file `mark` in the run. False if another process was first. */
bool sonde_export_take_turn(const char *run, const char *mark);

#endif
