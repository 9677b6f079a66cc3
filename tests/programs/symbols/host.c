/* Loads each library that is named, has the Nth make N barriers, prints its address, unloads it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library)
            return 1;
        void *enter = dlsym(library, "enter");
        ((void (*)(int))enter)(i);
        printf("%p\n", enter);
        dlclose(library);
    }
    MPI_Finalize();
    return 0;
}
