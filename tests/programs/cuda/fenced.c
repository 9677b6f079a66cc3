/* Waits for the device inside a fence, as Kokkos does. Meanwhile it may "exit". */
#include "stand_in.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *way;

static void while_waiting(void)
{
    usleep(1000);
    if (strcmp(way, "exit") == 0)
        exit(0);
}

int main(int argc, char **argv)
{
    way = argv[argc - 1];
    void *tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW);
    void *begin = dlsym(tool, "kokkosp_begin_fence");
    void *end = dlsym(tool, "kokkosp_end_fence");
    uint64_t id = 0;
    cudaFree(NULL);
    stand_in_hooks.wait = while_waiting;
    ((void (*)(const char *, uint32_t, uint64_t *))begin)("all", 0, &id);
    cudaDeviceSynchronize();
    ((void (*)(uint64_t))end)(id);
}
