#include "base/pages.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Raw system calls, since allocators and MPI libraries hook mmap and take locks in their hooks. */

void *sonde_pages_alloc(size_t size)
{
    int saved_errno = errno;
    long address = syscall(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE),
                           (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    errno = saved_errno;
    return address == -1 ? NULL : (void *)address;
}

void sonde_pages_free(void *pages, size_t size)
{
    if (!pages)
        return;
    int saved_errno = errno;
    syscall(SYS_munmap, pages, size);
    errno = saved_errno;
}
