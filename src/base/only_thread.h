/* Whether the process has a single thread, and so needs no atomic instructions. */
#ifndef SONDE_BASE_ONLY_THREAD_H
#define SONDE_BASE_ONLY_THREAD_H

#include "base/compiler.h"

#include <stdbool.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>

SONDE_HOT bool sonde_is_only_thread(void)
{
    return __libc_single_threaded;
}
#else
SONDE_HOT bool sonde_is_only_thread(void)
{
    return false;
}
#endif

#endif
