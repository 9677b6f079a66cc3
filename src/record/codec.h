/* Compression. libzstd is opened privately on first use, so a measured process neither needs it
 * nor sees its symbols. Using it may call malloc. */
#ifndef SONDE_RECORD_CODEC_H
#define SONDE_RECORD_CODEC_H

#include <stdbool.h>
#include <stddef.h>

#define SONDE_ZSTD_LIBRARY "libzstd.so.1"

enum sonde_codec {
    SONDE_CODEC_RAW,
    SONDE_CODEC_ZSTD,
};

/* The version of libzstd, or NULL if it cannot be loaded. */
const char *sonde_zstd_version(void);

/* Returns the size of the zstd frame that it wrote to `output`, or 0 if the frame does not fit or
 * there is no libzstd. The caller then stores the data raw. */
size_t sonde_compress(void *output, size_t capacity, const void *input, size_t size);

/* Fails unless the frame holds exactly `output_size` bytes. */
bool sonde_decompress(void *output, size_t output_size, const void *input, size_t size);

#endif
