/* With -DLIBRARY, a library that is no OpenSHMEM but uses one of its names; else its caller. */
#include <dlfcn.h>
#include <stdio.h>

double shmem_init(double scale, long count);
void shmem_barrier_all(void) __attribute__((weak));

#ifdef LIBRARY
double shmem_init(double scale, long count)
{
    return scale * (double)count;
}
#else
int main(void)
{
    printf("%g %d %d\n", shmem_init(1.5, 4), shmem_barrier_all != NULL,
           dlsym(RTLD_DEFAULT, "shmem_quiet") != NULL);
}
#endif
