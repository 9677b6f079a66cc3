/* For waits on other processes, which have nothing to signal with. */
#ifndef SONDE_BASE_SLEEP_H
#define SONDE_BASE_SLEEP_H

#include <time.h>

/* Sleeps for less than a second. A signal may cut it short. */
static inline void sonde_sleep_ms(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

#endif
