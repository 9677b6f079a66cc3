/* _exit runs no destructor, so without this a program that ends by it would seem to have died. */
#include "runtime/process_record.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

static void (*next_exit)(int status);

/* Done early, since the child of a fork or vfork must not take the loader's lock. */
__attribute__((constructor)) static void find_next_exit(void)
{
    *(void **)&next_exit = dlsym(RTLD_NEXT, "_exit");
}

/* An MPI library aborts by _exit, from anywhere; so do signal handlers. Those are deaths. */
static bool is_orderly(const struct sonde_rec_header *header)
{
    bool is_in_mpi =
        (header->flags & SONDE_PROCESS_USES_MPI) && !(header->flags & SONDE_PROCESS_MPI_FINALIZED);
    return !is_in_mpi && !sonde_may_be_in_signal_handler();
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's names */
SONDE_EXPORT void _exit(int status)
{
    const struct sonde_rec_header *header = sonde_process_own_header();
    if (header && is_orderly(header))
        sonde_process_finish(NULL);
    if (!next_exit)
        find_next_exit();
    next_exit(status);
    __builtin_unreachable();
}

SONDE_EXPORT void _Exit(int status)
{
    _exit(status);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
