/* plugin_host LIBRARY FUNCTION: opens the library locally, calls the function, and then prints the
 * MPI libraries that are mapped. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static int print_if_mpi(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (strstr(module->dlpi_name, "/libmpi"))
        printf("mapped: %s\n", strrchr(module->dlpi_name, '/') + 1);
    return 0;
}

int main(int argc, char **argv)
{
    void *plugin = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!plugin)
        return 2;
    int (*function)(void *) = dlsym(plugin, argv[2]);
    int status = function(plugin);
    dl_iterate_phdr(print_if_mpi, NULL);
    return status;
}
