/* The usual spelling of a device's UUID. */
#ifndef SONDE_ADAPTERS_DEVICE_UUID_H
#define SONDE_ADAPTERS_DEVICE_UUID_H

#include <stdio.h>

enum {
    SONDE_UUID_BYTES = 16,
    SONDE_UUID_TEXT_SIZE = sizeof "01234567-0123-0123-0123-0123456789ab"
};

static inline void sonde_uuid_format(char text[SONDE_UUID_TEXT_SIZE], const void *uuid)
{
    const unsigned char *bytes = uuid;
    for (size_t i = 0; i < SONDE_UUID_BYTES; i++) {
        const char *dash = i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "";
        text += sprintf(text, "%s%02x", dash, bytes[i]);
    }
}

#endif
