/* A library that uses MPI, for plugin_host.c, which does not. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>

int by_linkage(void *self)
{
    (void)self;
    MPI_Init(0, 0);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

/* As the bindings of Julia do. PMPI_Wtime only serves to find the MPI library. */
int by_lookup(void *self)
{
    Dl_info where;
    dladdr(dlsym(self, "PMPI_Wtime"), &where);
    void *library = dlopen(where.dli_fname, RTLD_NOW | RTLD_LOCAL);
    int (*init)(int *, char ***) = dlsym(library, "MPI_Init");
    int (*barrier)(MPI_Comm) = dlsym(library, "MPI_Barrier");
    int (*finalize)(void) = dlsym(library, "MPI_Finalize");
    init(0, 0);
    for (int i = 0; i < 5; i++)
        barrier(MPI_COMM_WORLD);
    return finalize();
}
