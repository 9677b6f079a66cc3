/* A PMPI tool that counts the calls of every function in FUNCTIONS, under both of its names, and
 * can make one of them fail without reaching MPI. It needs no prototypes, since every argument of
 * an MPI function travels as an integer does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#ifndef FUNCTIONS
#define FUNCTIONS(X) X(MPI_Barrier)
#endif

#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,        \
        long l, long m
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m

struct spied {
    const char *name;
    long calls;
    long (*next)(PARAMETERS);
};

const char *spy_failing;

static long forward(struct spied *function, PARAMETERS)
{
    function->calls++;
    if (spy_failing && strcmp(spy_failing, function->name + 1) == 0)
        return 13;
    if (!function->next)
        function->next = dlsym(RTLD_NEXT, function->name);
    return function->next(ARGUMENTS);
}

#define DEFINE(function)                                                                           \
    static struct spied of_##function = {.name = "P" #function};                                   \
    long function(PARAMETERS)                                                                      \
    {                                                                                              \
        return forward(&of_##function, ARGUMENTS);                                                 \
    }                                                                                              \
    long P##function(PARAMETERS)                                                                   \
    {                                                                                              \
        return forward(&of_##function, ARGUMENTS);                                                 \
    }
FUNCTIONS(DEFINE)

#define ADDRESS(function) &of_##function,
static const struct spied *const functions[] = {FUNCTIONS(ADDRESS) NULL};

/* The calls so far of one function or, for NULL, of all. */
long spy_calls(const char *name)
{
    long calls = 0;
    for (int i = 0; functions[i]; i++)
        if (!name || strcmp(name, functions[i]->name + 1) == 0)
            calls += functions[i]->calls;
    return calls;
}
