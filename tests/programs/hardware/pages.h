/* Page faults in known numbers. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline char *fresh_pages(long count)
{
    size_t size = (size_t)(count * getpagesize());
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

__attribute__((noinline, noclone, unused)) static void touch(long count)
{
    volatile char *pages = fresh_pages(count);
    long size = getpagesize();
    for (long i = 0; i < count; i++)
        pages[i * size] = 1; /* the fault */
    munmap((void *)pages, (size_t)(count * size));
}
