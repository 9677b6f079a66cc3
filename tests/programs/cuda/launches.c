/* Launches COUNT kernels, and prints its peak memory in KiB. Given the path of CUPTI, it waits
 * until they have been flushed, and is killed. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--)
        cudaLaunchKernel(NULL, (dim3){1, 1, 1}, (dim3){32, 1, 1}, NULL, 0, NULL);
    if (argc > 2) {
        void *cupti = dlopen(argv[2], RTLD_NOW | RTLD_NOLOAD);
        size_t (*held)(void) = (size_t(*)(void))dlsym(cupti, "stand_in_buffers_held");
        while (held())
            usleep(20000);
        raise(SIGKILL);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld %s\n", usage.ru_maxrss, getenv("CUDA_INJECTION64_PATH") ? "profiled" : "alone");
}
