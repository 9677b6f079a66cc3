/* Compression. libzstd is opened privately on first use, so a measured process neither needs it
 * nor sees its symbols. Using it may call malloc. */
#ifndef SONDE_RECORD_CODEC_H
#define SONDE_RECORD_CODEC_H

#include <stdbool.h>
#include <stddef.h>

#define SONDE_ZSTD_LIBRARY "libzstd.so.1"

enum {
    SONDE_COMPRESSOR_INPUT = 128 * 1024
};

enum sonde_codec {
    SONDE_CODEC_RAW,
    SONDE_CODEC_ZSTD,
};

/* The version of libzstd, or NULL if it cannot be loaded. */
const char *sonde_zstd_version(void);

/* Returns the size of the zstd frame that it wrote to `output`, or 0 if the frame does not fit or
 * there is no libzstd. The caller then stores the data raw. */
size_t sonde_compress(void *output, size_t capacity, const void *input, size_t size);

/* Compresses without malloc, and so also in a signal handler. One serves one thread, and takes its
 * memory at its first use. A zeroed struct is ready once sonde_compressors_prepare has been called.
 */
struct sonde_compressor {
    void *context;
};

void sonde_compressors_prepare(void);

/* As sonde_compress, for at most SONDE_COMPRESSOR_INPUT bytes. */
size_t sonde_compressor_run(struct sonde_compressor *compressor, void *output, size_t capacity,
                            const void *input, size_t size);

/* Fails unless the frame holds exactly `output_size` bytes. */
bool sonde_decompress(void *output, size_t output_size, const void *input, size_t size);

#endif
