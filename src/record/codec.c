#include "record/codec.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    FASTEST_LEVEL = 1
};

/* These are part of zstd's stable ABI. An error is a result larger than any buffer. */
static struct {
    size_t (*compress)(void *output, size_t capacity, const void *input, size_t size, int level);
    size_t (*decompress)(void *output, size_t capacity, const void *input, size_t size);
    const char *(*version)(void);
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

bool sonde_decompress(void *output, size_t output_size, const void *input, size_t size)
{
    return have_zstd() && zstd.decompress(output, output_size, input, size) == output_size;
}
