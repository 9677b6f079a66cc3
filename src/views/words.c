#include "views/words.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static struct sonde_reading with_unit(double value, const char *unit)
{
    struct sonde_reading reading;
    int decimals = value == 0 || value >= 99.95 ? 0 : 1 + (value < 9.995);
    (void)snprintf(reading.text, sizeof reading.text, "%.*f %s", decimals, value, unit);
    return reading;
}

struct sonde_reading sonde_read_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < SONDE_COUNT_OF(units); unit++)
        seconds *= 1000;
    return with_unit(seconds, units[unit]);
}

struct sonde_reading sonde_read_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    struct sonde_reading reading = with_unit(value, units[unit]);
    if (!unit)
        (void)snprintf(reading.text, sizeof reading.text, "%" PRIu64 " B", bytes);
    return reading;
}

struct sonde_reading sonde_read_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct sonde_reading reading = {0};
    char *end = reading.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return reading;
}

void sonde_join(char **list, const char *separator, char *item)
{
    if (!*list) {
        *list = item;
        return;
    }
    char *longer = sonde_format("%s%s%s", *list, separator, item);
    free(*list);
    free(item);
    *list = longer;
}
