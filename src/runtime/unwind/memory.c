#include "runtime/unwind/memory.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const uintptr_t smallest_page = 4096;

/* The kernel copies the new signal mask before it finds that the request makes no sense. */
static bool probe_page(uintptr_t page)
{
    const long no_request = -1;
    return syscall(SYS_rt_sigprocmask, no_request, page, NULL, sizeof(uint64_t)) == -1 &&
           errno == EINVAL;
}

bool sonde_memory_probe(uintptr_t address, size_t size)
{
    if (address < smallest_page || size > UINTPTR_MAX - address)
        return false;
    for (uintptr_t page = address & -smallest_page; page < address + size; page += smallest_page) {
        if (!probe_page(page))
            return false;
    }
    return true;
}

void sonde_memory_learn_stack(struct sonde_memory *memory)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    void *base;
    size_t size;
    if (pthread_attr_getstack(&attributes, &base, &size) == 0) {
        uintptr_t top = ((uintptr_t)base + size) & -sizeof(uintptr_t);
        *memory = (struct sonde_memory){.floor = (uintptr_t)base, .low = top, .high = top};
    }
    pthread_attr_destroy(&attributes);
}

/* The first thread's bounds say only how far its stack may grow: without a limit, down to the heap.
 * So a part counts as stack once it is mapped without a gap, which this idle msync tells. */
static bool extend_stack(struct sonde_memory *memory, uintptr_t address)
{
    if (address < memory->floor || address >= memory->low)
        return false;
    uintptr_t page = address & -getauxval(AT_PAGESZ);
    if (syscall(SYS_msync, page, memory->low - page, (long)MS_ASYNC) != 0)
        return false;
    memory->low = page > memory->floor ? page : memory->floor;
    return true;
}

bool sonde_memory_explore(struct sonde_memory *memory, uintptr_t address)
{
    uintptr_t page = address & -smallest_page;
    if (page && page == memory->probed)
        return true;
    if (!sonde_memory_probe(address, sizeof(uintptr_t)))
        return false;
    if (!extend_stack(memory, address))
        memory->probed = page;
    return true;
}
