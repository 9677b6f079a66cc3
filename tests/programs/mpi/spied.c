/* Runs on one rank with spy.c preloaded, and prints what reaches the spy: of many sends, and of one
 * call with null arguments to each function on the command line. */
#define _GNU_SOURCE
#include "cases.h"

#include <dlfcn.h>

static long (*spy_calls)(const char *name);

CASE many_sends(void)
{
    int one = 1;
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, &one, &one, 0, &ring);
    long before = 0;
    for (int i = 0; i <= 100000; i++) {
        MPI_Sendrecv(out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, ring, MPI_STATUS_IGNORE);
        if (i == 0)
            before = spy_calls(NULL);
    }
    printf("sends %ld\n", spy_calls(NULL) - before);
}

static void call_once(const char *name)
{
    const char **failing = dlsym(RTLD_DEFAULT, "spy_failing");
    int (*function)(long, ...) = dlsym(RTLD_DEFAULT, name);
    long before = spy_calls(name);
    *failing = name;
    int result = function(0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
    *failing = NULL;
    printf("%s %d %ld\n", name, result, spy_calls(name) - before);
}

int main(int argc, char **argv)
{
    spy_calls = dlsym(RTLD_DEFAULT, "spy_calls");
    start();
    if (argc == 1)
        many_sends();
    for (int i = 1; i < argc; i++)
        call_once(argv[i]);
    return MPI_Finalize();
}
