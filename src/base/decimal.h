/* Writes a number where snprintf is too slow, or is not safe: in a signal handler. */
#ifndef SONDE_BASE_DECIMAL_H
#define SONDE_BASE_DECIMAL_H

#include <stdint.h>

/* Puts the digits, at most 20, just before `end`, and returns the first. */
static inline char *sonde_decimal_before(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

#endif
