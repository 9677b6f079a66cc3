#include "record/codec.h"

#include "base/pages.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    FASTEST_LEVEL = 1,
    /* On the long repeats of a trace, level 1 finds short matches only, and takes 20 times longer.
     */
    REPEATS_LEVEL = 3,
    CONTEXT_BYTES = 2 * 1024 * 1024 /* twice what that needs for SONDE_COMPRESSOR_INPUT */
};

/* These are part of zstd's stable ABI. An error is a result larger than any buffer. */
static struct {
    size_t (*compress)(void *output, size_t capacity, const void *input, size_t size, int level);
    size_t (*decompress)(void *output, size_t capacity, const void *input, size_t size);
    const char *(*version)(void);
    void *(*make_context)(void *memory, size_t size);
    size_t (*compress_with)(void *context, void *output, size_t capacity, const void *input,
                            size_t size, int level);
} zstd;

static void load_zstd(void)
{
    void *library = dlopen(SONDE_ZSTD_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        dlerror(); /* the program must not find sonde's error there */
        return;
    }
    *(void **)&zstd.compress = dlsym(library, "ZSTD_compress");
    *(void **)&zstd.decompress = dlsym(library, "ZSTD_decompress");
    *(void **)&zstd.version = dlsym(library, "ZSTD_versionString");
    *(void **)&zstd.make_context = dlsym(library, "ZSTD_initStaticCCtx");
    *(void **)&zstd.compress_with = dlsym(library, "ZSTD_compressCCtx");
}

static bool have_zstd(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zstd);
    return zstd.compress && zstd.decompress && zstd.version;
}

const char *sonde_zstd_version(void)
{
    return have_zstd() ? zstd.version() : NULL;
}

size_t sonde_compress(void *output, size_t capacity, const void *input, size_t size)
{
    if (!have_zstd())
        return 0;
    size_t written = zstd.compress(output, capacity, input, size, FASTEST_LEVEL);
    return written <= capacity ? written : 0;
}

void sonde_compressors_prepare(void)
{
    have_zstd();
}

size_t sonde_compressor_run(struct sonde_compressor *compressor, void *output, size_t capacity,
                            const void *input, size_t size)
{
    if (!compressor->context && zstd.make_context && zstd.compress_with) {
        void *memory = sonde_pages_alloc(CONTEXT_BYTES);
        compressor->context = memory ? zstd.make_context(memory, CONTEXT_BYTES) : NULL;
        if (!compressor->context)
            sonde_pages_free(memory, CONTEXT_BYTES);
    }
    if (!compressor->context)
        return 0;
    size_t written =
        zstd.compress_with(compressor->context, output, capacity, input, size, REPEATS_LEVEL);
    return written <= capacity ? written : 0;
}

bool sonde_decompress(void *output, size_t output_size, const void *input, size_t size)
{
    return have_zstd() && zstd.decompress(output, output_size, input, size) == output_size;
}
